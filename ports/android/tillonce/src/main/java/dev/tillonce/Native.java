package dev.tillonce;

/** Calls into C. */
final class Native {
    /** In the order of tla_verbs. */
    enum Verb {
        LAST_ERROR, PROFILES, OPEN, SALVAGE, CLOSE, SUBMIT, FORWARD, REFRESH, CANCEL,
        CANCEL_OR_REVERSE, FIND_REVERSAL, ACKNOWLEDGE, RESOLVE, BEGIN_FULFILMENT, CHECK_NOW, READ,
        FIND, LIST, TOTALS, HORIZON, PRUNE, TIMELINE, CREDENTIALS_READY, MOVE_ENDPOINT, COMPACT,
        PAUSE, START, NETWORK_IS_BACK, WARM_UP, MAY_SEND, HEADERS, BODY, FINISH
    }

    static {
        System.loadLibrary("tillonce_jni");
    }

    private Native() {}

    private static native byte[] call(int verb, long handle, Host host, byte[] arguments);

    static Message call(Verb verb, long handle, Message arguments) {
        return call(verb, handle, null, arguments);
    }

    static Message call(Verb verb, long handle, Host host, Message arguments) {
        byte[] bytes = call(verb.ordinal(), handle, host, arguments.toBytes());
        if (bytes == null) {
            throw new OutOfMemoryError("tillonce has no memory for " + verb);
        }
        Message reply = new Message(bytes);
        int error = reply.takeInt();
        if (error == 0) {
            return reply;
        }
        TillException.Code code = TillException.Code.of(error);
        String why = call(Verb.LAST_ERROR, 0, new Message()).takeText();
        if (verb == Verb.SUBMIT || verb == Verb.FORWARD) {
            TillIntent existing = new TillIntent(reply);
            if (code.namesAnotherIntent()) {
                throw new TillException.Conflict(code, why, existing);
            }
        }
        throw TillException.of(code, why);
    }
}
