package dev.tillonce;

import java.io.File;

/** What a salvage recovered. docs/recovery.md says what to do next. */
public final class Salvage {
    /** Intents that are now in review. */
    public final int review;
    /** Their bodies and answers that could not be kept. */
    public final int secretsLost;
    /** Recent intents whose reference was not found, so a repeat is no longer stopped. */
    public final int missing;
    /** These may have held newer intents than any that is known. */
    public final int unreadableBytes;
    /** See {@link Till#horizon}. */
    public final long horizon;
    /** The store or the history as it was. Null if the only fault was a missing history. */
    public final File original;

    private Salvage(Message in) {
        review = in.takeInt();
        secretsLost = in.takeInt();
        missing = in.takeInt();
        unreadableBytes = in.takeInt();
        horizon = in.takeLong();
        String kept = in.takeText();
        original = kept.isEmpty() ? null : new File(kept);
    }

    /** Replaces a store that is not open. With {@code keyIsLost}, the config has the new key. */
    public static Salvage run(File store, TillConfig config, boolean keyIsLost) {
        return new Salvage(Native.call(Native.Verb.SALVAGE, 0, new Host(config, null, null),
                config.toHostMessage(store).put(keyIsLost)));
    }
}
