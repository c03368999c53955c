package dev.tillonce.example

import dev.tillonce.Operation
import dev.tillonce.Reason
import dev.tillonce.State
import dev.tillonce.Till
import dev.tillonce.TillIntent
import dev.tillonce.io
import dev.tillonce.states
import java.util.UUID
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.distinctUntilChanged
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.flow.onStart

enum class Screen { READY, WAITING, PAYING, CHECKING, PAID, NOT_PAID, GIVING_BACK, GIVEN_BACK, ASK_STAFF }

/** One order. The store holds all of its state, so nothing needs saving when the process dies. */
class Counter private constructor(private val till: Till, private val order: String) {
    val screens: Flow<Screen> = till.states(order)
        .map(::screenOf)
        .onStart { if (till.io { find(order) } == null) emit(Screen.READY) }
        .distinctUntilChanged()

    /** A second tap has the same reference, so it joins the first. */
    suspend fun pay() {
        val body = """{"amount": 1250, "currency": "SAR", "order": "$order"}"""
        till.io { submit(Operation(order, "/payments", body)) }
    }

    /** A payment that has left may still go through. Whatever it takes is then given back. */
    suspend fun cancel() {
        val body = """{"payment": "{parent}", "order": "$order"}"""
        val undo = Operation.reversal(Operation.Kind.REFUND, "/refunds", body)
        till.io { find(order)?.let { cancelOrReverse(it, undo) } }
    }

    /** The customer has seen the outcome. */
    suspend fun finish() {
        till.io { find(order)?.let(::acknowledge) }
    }

    private fun screenOf(payment: TillIntent) = when (payment.state) {
        State.QUEUED -> Screen.WAITING
        State.SENDING -> Screen.PAYING
        State.UNKNOWN -> Screen.CHECKING
        State.PENDING -> if (payment.reason == Reason.REVERSING) Screen.GIVING_BACK else Screen.CHECKING
        State.SUCCEEDED -> if (payment.givenBack) Screen.GIVEN_BACK else Screen.PAID
        State.FAILED -> if (payment.reason == Reason.REVERSED) Screen.GIVEN_BACK else Screen.NOT_PAID
        State.REVIEW -> Screen.ASK_STAFF
    }

    companion object {
        /** Takes up the unfinished order, or else starts one. */
        suspend fun open(till: Till) =
            Counter(till, till.io { list() }.firstOrNull()?.ref ?: "order-${UUID.randomUUID()}")
    }
}
