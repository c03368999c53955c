package dev.tillonce.example

import dev.tillonce.Operation
import dev.tillonce.State
import dev.tillonce.Till
import dev.tillonce.io
import dev.tillonce.states
import java.util.UUID
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.distinctUntilChanged
import kotlinx.coroutines.flow.map
import kotlinx.coroutines.flow.onStart

enum class Screen { READY, WAITING, PAYING, CHECKING, PAID, NOT_PAID, ASK_STAFF }

/** One order. The store holds all of its state, so nothing needs saving when the process dies. */
class Counter private constructor(private val till: Till, private val order: String) {
    val screens: Flow<Screen> = till.states(order)
        .map { screenOf(it.state) }
        .onStart { if (till.io { find(order) } == null) emit(Screen.READY) }
        .distinctUntilChanged()

    /** A second tap has the same reference, so it joins the first. */
    suspend fun pay() {
        val body = """{"amount": 1250, "currency": "SAR", "order": "$order"}"""
        till.io { submit(Operation(order, "/payments", body).amount(1250, "SAR")) }
    }

    /** A payment that has left may still succeed, and the screen will say so. */
    suspend fun cancel() {
        till.io { find(order)?.let(::cancel) }
    }

    /** The customer has seen the outcome. */
    suspend fun finish() {
        till.io { find(order)?.let(::acknowledge) }
    }

    private fun screenOf(state: State) = when (state) {
        State.QUEUED -> Screen.WAITING
        State.SENDING -> Screen.PAYING
        State.UNKNOWN, State.PENDING -> Screen.CHECKING
        State.SUCCEEDED -> Screen.PAID
        State.FAILED -> Screen.NOT_PAID
        State.REVIEW -> Screen.ASK_STAFF
    }

    companion object {
        /** Takes up the unfinished order, or else starts one. */
        suspend fun open(till: Till) =
            Counter(till, till.io { list() }.firstOrNull()?.ref ?: "order-${UUID.randomUUID()}")
    }
}
