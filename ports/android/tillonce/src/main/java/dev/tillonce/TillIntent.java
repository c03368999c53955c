package dev.tillonce;

/** An intent at one moment. A text that it lacks is empty, never null. */
public final class TillIntent {
    private static final State[] STATES = State.values();
    private static final Reason[] REASONS = Reason.values();
    private static final Operation.Kind[] KINDS = Operation.Kind.values();

    /** Unique in its store, and rising. */
    public final long id;
    public final State state;
    public final Reason reason;
    public final Operation.Kind kind;
    public final long amount;
    /** What the server's answer names, or 0. */
    public final long approvedAmount;
    /** Unix seconds, or 0 if no reliable clock was at hand. */
    public final long createdAt;
    public final int attempts;
    public final int httpStatus;
    /** This submit joined an earlier one. */
    public final boolean duplicate;
    public final boolean acknowledged;
    public final boolean cancelRequested;
    /** The goods may have been handed over already. */
    public final boolean fulfilmentBegun;
    /** The answer was judged whole, and only its start is kept. */
    public final boolean responseCut;
    /** It belongs to another URL, account or profile, so this till does not drive it. */
    public final boolean otherEndpoint;
    /** The idempotency key. */
    public final String key;
    public final String ref;
    public final String tag;
    public final String currency;
    public final String providerId;

    TillIntent(Message in) {
        id = in.takeLong();
        state = STATES[in.takeInt()];
        reason = REASONS[in.takeInt()];
        kind = KINDS[in.takeInt()];
        amount = in.takeLong();
        approvedAmount = in.takeLong();
        createdAt = in.takeLong();
        attempts = in.takeInt();
        httpStatus = in.takeInt();
        duplicate = in.takeFlag();
        acknowledged = in.takeFlag();
        cancelRequested = in.takeFlag();
        fulfilmentBegun = in.takeFlag();
        responseCut = in.takeFlag();
        otherEndpoint = in.takeFlag();
        key = in.takeText();
        ref = in.takeText();
        tag = in.takeText();
        currency = in.takeText();
        providerId = in.takeText();
    }

    Message toMessage() {
        return new Message().put(id)
                .put(key, TillException.Code.NOT_FOUND, "the key")
                .put(ref, TillException.Code.BAD_REF, "the reference");
    }

    @Override
    public String toString() {
        return "intent " + id + ", key " + key + ": " + state + ", " + reason;
    }
}
