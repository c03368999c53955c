// The signatures of WorkManager 2.9 that the library uses, so that it can be compiled without
// Google's repository. Nothing here runs.
@file:Suppress("UNUSED_PARAMETER")

package androidx.work

import android.content.Context

internal fun absent(): Nothing = throw UnsupportedOperationException("only a signature")

enum class ExistingWorkPolicy { APPEND_OR_REPLACE }

enum class NetworkType { CONNECTED }

class WorkerParameters

class Constraints {
    class Builder {
        fun setRequiredNetworkType(type: NetworkType): Builder = absent()
        fun build(): Constraints = absent()
    }
}

class Data {
    fun getString(key: String): String? = absent()

    class Builder {
        fun putString(key: String, value: String?): Builder = absent()
        fun build(): Data = absent()
    }
}

abstract class ListenableWorker(val applicationContext: Context, parameters: WorkerParameters) {
    val inputData: Data get() = absent()

    abstract class Result {
        companion object {
            @JvmStatic fun success(): Result = absent()
            @JvmStatic fun retry(): Result = absent()
            @JvmStatic fun failure(): Result = absent()
        }
    }
}

abstract class Worker(context: Context, parameters: WorkerParameters) :
    ListenableWorker(context, parameters) {
    abstract fun doWork(): Result
}

class OneTimeWorkRequest {
    class Builder(worker: Class<out ListenableWorker>) {
        fun setInputData(data: Data): Builder = absent()
        fun setConstraints(constraints: Constraints): Builder = absent()
        fun build(): OneTimeWorkRequest = absent()
    }
}

abstract class WorkManager {
    abstract fun enqueueUniqueWork(name: String, policy: ExistingWorkPolicy, work: OneTimeWorkRequest)

    companion object {
        @JvmStatic fun getInstance(context: Context): WorkManager = absent()
    }
}
