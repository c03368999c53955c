package dev.tillonce.example

import android.app.Application
import dev.tillonce.TillConfig
import dev.tillonce.TillException
import dev.tillonce.android.AndroidTills
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.sync.Mutex
import kotlinx.coroutines.sync.withLock
import kotlinx.coroutines.withContext
import okhttp3.OkHttpClient

private const val ACCOUNT = "guest"

class ShopApp : Application(), AndroidTills.Provider {
    private val http by lazy { OkHttpClient() }
    private val lock = Mutex()
    private var counter: Counter? = null

    // The reference server on your computer, after `adb reverse tcp:8080 tcp:8080`.
    override fun tillConfig(account: String): TillConfig =
        TillConfig("http://127.0.0.1:8080", http).token("demo")

    /** It outlives the activity, so a tap on each side of a rotation pays for one order. */
    suspend fun counter(): Counter = lock.withLock {
        counter ?: Counter.open(till()).also { counter = it }
    }

    suspend fun forgetCounter() = lock.withLock { counter = null }

    private suspend fun till() = withContext(Dispatchers.IO) {
        try {
            AndroidTills.get(this@ShopApp, ACCOUNT)
        } catch (failure: TillException.Store) {
            if (!failure.needsSalvage()) throw failure
            AndroidTills.salvage(this@ShopApp, ACCOUNT)
            AndroidTills.get(this@ShopApp, ACCOUNT)
        }
    }
}
