package dev.tillonce;

import dev.tillonce.Native.Verb;
import java.io.IOException;
import java.io.InputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import javax.net.ssl.SSLPeerUnverifiedException;
import okhttp3.Call;
import okhttp3.Headers;
import okhttp3.Response;

/** One tillonce_call. Its lock keeps C from hearing anything once the call is over. */
final class Transfer {
    private static final int PIECE_BYTES = 8192;
    private static final int CAUSES_MAX = 16;

    final Call call;
    /** The app's interceptors have passed the request on. */
    volatile boolean entered;
    /** The status that came back through the gate, or 0. */
    volatile int serverStatus;
    private long handle;
    private boolean hasLeave;
    private boolean passed;

    Transfer(long handle, Call call) {
        this.handle = handle;
        this.call = call;
    }

    private synchronized boolean report(Verb verb, Message arguments) {
        if (handle == 0) {
            return false;
        }
        Message reply = Native.call(verb, handle, arguments);
        return !reply.hasMore() || reply.takeFlag();
    }

    boolean askLeave() {
        return askLeave(Headers.of());
    }

    private synchronized boolean askLeave(Headers credentials) {
        hasLeave = hasLeave || report(Verb.MAY_SEND, linesOf(credentials));
        return hasLeave && handle != 0;
    }

    synchronized boolean passGate(Headers credentials) {
        boolean first = !passed;
        passed = true;
        return first && askLeave(credentials);
    }

    private static Message linesOf(Headers headers) {
        Message lines = new Message();
        for (int i = 0; i < headers.size(); i++) {
            lines.putLoosely(headers.name(i)).putLoosely(headers.value(i));
        }
        return lines;
    }

    void answered(Response response) throws IOException {
        if (response.code() < 200) {
            throw new IOException("only an interim answer");
        }
        // Apps often turn a time-out into a 400 of their own, which would read as a refusal.
        if (entered && response.code() != serverStatus) {
            throw new IOException("an interceptor made this answer up");
        }
        giveUpProofIfUnseen();
        boolean wanted = report(Verb.HEADERS, linesOf(response.headers()));
        InputStream body = response.body().byteStream();
        byte[] piece = new byte[PIECE_BYTES];
        for (int size; wanted && (size = body.read(piece)) >= 0; ) {
            wanted = report(Verb.BODY, new Message().put(piece, size));
        }
        boolean framed = response.body().contentLength() >= 0 || response.code() == 204
                || "chunked".equalsIgnoreCase(response.header("Transfer-Encoding"));
        finish(wanted ? Reason.NONE : Reason.NO_ANSWER, response.code(), !framed, "");
    }

    void failed(Throwable thrown) {
        giveUpProofIfUnseen();
        Reason reason = reasonOf(thrown);
        // Other messages may quote the URL, or whatever an interceptor put in them.
        finish(reason, 0, false,
                reason == Reason.NO_ANSWER ? thrown.getClass().getName() : thrown.toString());
    }

    /** An interceptor that kept the request may have sent it some other way. */
    private void giveUpProofIfUnseen() {
        if (!entered) {
            askLeave();
        }
    }

    private static Reason reasonOf(Throwable thrown) {
        Reason reason = Reason.NO_ANSWER;
        Throwable cause = thrown;
        for (int depth = 0; cause != null && depth < CAUSES_MAX; depth++) {
            if (cause instanceof CertificateExpiredException
                    || cause instanceof CertificateNotYetValidException) {
                return Reason.WRONG_CLOCK;
            }
            if (cause instanceof CertificateException
                    || cause instanceof SSLPeerUnverifiedException) {
                reason = Reason.UNTRUSTED_SERVER;
            }
            cause = cause.getCause();
        }
        return reason;
    }

    private synchronized void finish(Reason failure, int status, boolean closeDelimited,
            String detail) {
        Message ending = new Message().put(failure.ordinal()).put(status).put(closeDelimited);
        try {
            report(Verb.FINISH, detail.isEmpty() ? ending.putNull() : ending.putLoosely(detail));
        } finally {
            handle = 0;
        }
    }

    void drop() {
        synchronized (this) {
            handle = 0;
        }
        call.cancel();
    }
}
