// The till for coroutines. Each is safe on the main thread, and cancelling one stops only the
// waiting: the intent goes on until Till.cancel.
@file:JvmName("TillCoroutines")

package dev.tillonce

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.channels.Channel
import kotlinx.coroutines.channels.awaitClose
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.buffer
import kotlinx.coroutines.flow.callbackFlow
import kotlinx.coroutines.flow.filter
import kotlinx.coroutines.future.await
import kotlinx.coroutines.withContext

/** Submits the operation, or joins its reference's intent, and waits until that is over. */
suspend fun Till.checkout(operation: Operation): TillIntent = submitAsync(operation).await()

/** For a customer who has left: [Till.cancelOrReverse], and then the payment's outcome. */
suspend fun Till.reverse(payment: TillIntent, undo: Operation): TillIntent =
    io { outcome(cancelOrReverse(payment, undo)) }.await()

/** Runs calls that wait for the disk, as in `till.io { acknowledge(intent) }`. */
suspend fun <T> Till.io(calls: Till.() -> T): T = withContext(Dispatchers.IO) { calls() }

/** Every unacknowledged intent, then each change. It ends at the close, and throws if the store fails. */
fun Till.states(): Flow<TillIntent> = callbackFlow {
    val subscription = watch(object : Till.Listener {
        override fun onChange(intent: TillIntent) {
            trySend(intent)
        }

        override fun onStop(why: TillException) {
            channel.close(why.takeUnless { it is TillException.Closed })
        }
    })
    awaitClose(subscription::close)
}.buffer(Channel.UNLIMITED) // an outcome must not be dropped

/** The states of one reference, which need not be submitted yet. */
fun Till.states(ref: String): Flow<TillIntent> = states().filter { it.ref == ref }
