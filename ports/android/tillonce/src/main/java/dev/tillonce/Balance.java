package dev.tillonce;

/** A payment with its captures, voids and refunds, in minor units. All is 0 until it goes through. */
public final class Balance {
    /** What the server confirmed for the payment itself. */
    public final long authorized;
    /** All of that, unless it only held the money. */
    public final long captured;
    /** The part of the charge that is one. */
    public final long tip;
    public final long voided;
    public final long refunded;
    /** Still on hold. */
    public final long held;
    /** Captures that are under way, in review, or only accepted by the provider. */
    public final long capturing;
    /** Voids and refunds that are open in the same way. */
    public final long reversing;
    /** What the customer pays, as things stand. */
    public final long net;
    /** What may still be refunded, should all that is open go through. */
    public final long left;

    Balance(Message in) {
        authorized = in.takeLong();
        captured = in.takeLong();
        tip = in.takeLong();
        voided = in.takeLong();
        refunded = in.takeLong();
        held = in.takeLong();
        capturing = in.takeLong();
        reversing = in.takeLong();
        net = in.takeLong();
        left = in.takeLong();
    }
}
