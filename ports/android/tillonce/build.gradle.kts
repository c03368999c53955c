plugins {
    id("com.android.library")
    id("org.jetbrains.kotlin.android")
    `maven-publish`
}

android {
    namespace = "dev.tillonce"
    compileSdk = 35

    defaultConfig {
        minSdk = 24
        consumerProguardFiles("consumer-rules.pro")
        testInstrumentationRunner = "androidx.test.runner.AndroidJUnitRunner"
        ndk.abiFilters += listOf("arm64-v8a", "armeabi-v7a", "x86_64")
        val withProviders = providers.gradleProperty("tillonce.providers").getOrElse("false")
        externalNativeBuild.cmake.arguments +=
            listOf("-DANDROID_STL=none", "-DTILLONCE_PROVIDERS=$withProviders")
    }

    externalNativeBuild.cmake.path = file("../CMakeLists.txt")
    kotlinOptions.jvmTarget = "1.8"
    publishing.singleVariant("release") { withSourcesJar() }
}

dependencies {
    api("com.squareup.okhttp3:okhttp:4.12.0")
    api("org.jetbrains.kotlinx:kotlinx-coroutines-core:1.8.1")
    implementation("androidx.work:work-runtime:2.9.1")

    androidTestImplementation("androidx.test:runner:1.6.2")
    androidTestImplementation("junit:junit:4.13.2")
}

publishing.publications.register<MavenPublication>("release") {
    afterEvaluate { from(components["release"]) }
}
