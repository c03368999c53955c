package dev.tillonce.example

import android.app.Activity
import android.os.Bundle
import android.util.Log
import android.view.View
import android.widget.Button
import android.widget.TextView
import dev.tillonce.TillException
import kotlinx.coroutines.Job
import kotlinx.coroutines.MainScope
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.cancel
import kotlinx.coroutines.launch
import kotlinx.coroutines.withContext

class PayActivity : Activity() {
    private val scope = MainScope()
    private val app get() = application as ShopApp
    private val status by lazy { findViewById(R.id.status) as TextView }
    private val pay by lazy { findViewById(R.id.pay) as Button }
    private val leave by lazy { findViewById(R.id.leave) as Button }
    private var following: Job? = null

    override fun onCreate(saved: Bundle?) {
        super.onCreate(saved)
        setContentView(R.layout.pay)
        pay.setOnClickListener { act { app.counter().pay() } }
        follow()
    }

    override fun onDestroy() {
        scope.cancel()
        super.onDestroy()
    }

    private fun follow() {
        following?.cancel()
        following = act { app.counter().screens.collect(::show) }
    }

    // An error says nothing about the money, so it is never shown as a failed payment.
    private fun act(action: suspend () -> Unit) = scope.launch {
        try {
            action()
        } catch (failure: TillException) {
            Log.e("shop", "the till refused", failure)
            show(Screen.ASK_STAFF)
            app.forgetCounter() // so that the next screen opens the store again
        }
    }

    private fun show(screen: Screen) {
        status.setText(
            when (screen) {
                Screen.READY -> R.string.ready
                Screen.WAITING -> R.string.waiting
                Screen.PAYING -> R.string.paying
                Screen.CHECKING -> R.string.checking
                Screen.PAID -> R.string.paid
                Screen.NOT_PAID -> R.string.not_paid
                Screen.GIVING_BACK -> R.string.giving_back
                Screen.GIVEN_BACK -> R.string.given_back
                Screen.ASK_STAFF -> R.string.ask_staff
            }
        )
        pay.isEnabled = screen == Screen.READY
        when (screen) {
            Screen.WAITING, Screen.CHECKING -> offer(R.string.cancel) { app.counter().cancel() }
            Screen.PAID, Screen.NOT_PAID, Screen.GIVEN_BACK -> offer(R.string.done, ::startAgain)
            else -> leave.visibility = View.INVISIBLE
        }
    }

    private fun offer(label: Int, action: suspend () -> Unit) {
        leave.setText(label)
        leave.visibility = View.VISIBLE
        leave.setOnClickListener { act(action) }
    }

    private suspend fun startAgain() {
        withContext(NonCancellable) {
            app.counter().finish()
            app.forgetCounter()
        }
        follow()
    }
}
