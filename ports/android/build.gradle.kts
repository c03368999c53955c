plugins {
    // From 8.5.1 on, an app's native libraries are packaged on 16 KB boundaries.
    id("com.android.application") version "8.7.3" apply false
    id("com.android.library") version "8.7.3" apply false
    id("org.jetbrains.kotlin.android") version "2.0.21" apply false
}

allprojects {
    group = "dev.tillonce"
    version = "0.1.0"
}
