package dev.tillonce

import customerLeft
import dev.tillonce.example.Counter
import dev.tillonce.example.Screen
import java.util.Collections
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.async
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.flow.collect
import kotlinx.coroutines.flow.first
import kotlinx.coroutines.launch
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeout
import org.junit.Assert.assertEquals
import org.junit.Test
import pay

class KotlinTest : Shop() {
    private fun test(steps: suspend CoroutineScope.() -> Unit) =
        runBlocking { withTimeout(PATIENCE_S * 1000L, steps) }

    @Test
    fun theManualsSamplePaysOnce() = test {
        behindProxy("--script", "lose-answer")
        val till = open(config())
        val shown = mutableListOf<String>()
        pay(till, "order-104", shown::add)
        assertEquals(listOf("Paid"), shown)
        assertEquals(true, till.find("order-104").acknowledged)
        assertCharged(till.find("order-104"))
    }

    @Test
    fun cancellingACoroutineLeavesTheIntent() = test {
        val till = open(config().startPaused())
        val waiting = launch { till.checkout(sale("sale")) }
        till.states("sale").first()
        waiting.cancelAndJoin()
        till.start()
        assertCharged(till.states("sale").first { it.state == State.SUCCEEDED })
    }

    @Test
    fun errorsKeepTheirTypeAndACloseEndsTheFlow() = test {
        val till = open(config())
        val refused = runCatching { till.checkout(sale("")) }.exceptionOrNull()
        assertEquals(TillException.Code.BAD_REF, (refused as TillException.Invalid).code)
        val before = async { till.states().collect() }
        till.checkout(sale("sale"))
        till.close()
        before.await()
        till.states().collect()
    }

    @Test
    fun theManualsSampleGivesAPartialApprovalBack() = test {
        val till = open(config())
        till.checkout(payment("sale", 1250, "SAR", approving(500)))
        val shown = mutableListOf<String>()
        customerLeft(till, "sale", shown::add)
        assertEquals(listOf("Nothing stays charged"), shown)
        assertEquals(emptyList<TillIntent>(), till.list())
        assertLedger("payment 500 SAR", "refund 500 SAR")
    }

    @Test
    fun theExampleGivesTheMoneyBackAfterALateCancel() = test {
        val till = open(config())
        val counter = Counter.open(till)
        counter.pay()
        counter.screens.first { it == Screen.PAID }
        till.pause()
        counter.cancel()
        counter.screens.first { it == Screen.GIVING_BACK }
        till.start()
        Counter.open(till).screens.first { it == Screen.GIVEN_BACK }
        counter.finish()
        assertEquals(Screen.READY, Counter.open(till).screens.first())
        assertLedger("payment 1250 SAR", "refund 1250 SAR")
    }

    @Test
    fun theExampleFollowsItsOrderAcrossARestart() = test {
        behindProxy("--script", Collections.nCopies(500, "swallow-answer").joinToString(","))
        val proxy = url
        open(config()).use { till ->
            val counter = Counter.open(till)
            assertEquals(Screen.READY, counter.screens.first())
            repeat(2) { counter.pay() }
            counter.screens.first { it == Screen.CHECKING }
            // A new activity, after a rotation.
            assertEquals(Screen.CHECKING, counter.screens.first())
        }
        url = server
        val till = open(config().startPaused())
        till.moveEndpoint(proxy)
        val counter = Counter.open(till)
        assertEquals(Screen.CHECKING, counter.screens.first())
        till.start()
        counter.screens.first { it == Screen.PAID }
        counter.finish()
        assertEquals(Screen.READY, Counter.open(till).screens.first())
        assertCharged(till.history().single())
    }
}
