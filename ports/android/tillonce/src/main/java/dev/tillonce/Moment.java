package dev.tillonce;

/** One entry of an intent's timeline: a change of its state or reason, or its acknowledgement. */
public final class Moment {
    /** Unix milliseconds. */
    public final long at;
    /** False if {@link #at} is by the device's own clock, which nothing had checked. */
    public final boolean clockTrusted;
    /** If so, the state and the reason are null, and the numbers 0. */
    public final boolean isAcknowledgement;
    public final State state;
    public final Reason reason;
    public final int attempts;
    public final int httpStatus;

    Moment(Message in) {
        at = in.takeLong();
        clockTrusted = in.takeFlag();
        isAcknowledgement = in.takeFlag();
        int stateNumber = in.takeInt();
        int reasonNumber = in.takeInt();
        state = isAcknowledgement ? null : State.values()[stateNumber];
        reason = isAcknowledgement ? null : Reason.values()[reasonNumber];
        attempts = in.takeInt();
        httpStatus = in.takeInt();
    }
}
