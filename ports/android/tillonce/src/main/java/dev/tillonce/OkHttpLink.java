package dev.tillonce;

import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import okhttp3.Authenticator;
import okhttp3.Call;
import okhttp3.ConnectionPool;
import okhttp3.Dispatcher;
import okhttp3.Headers;
import okhttp3.Interceptor;
import okhttp3.OkHttpClient;
import okhttp3.Protocol;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/** The app's OkHttp client as the link of tillonce/link.h. */
final class OkHttpLink {
    private static final Pattern REWRITTEN =
            Pattern.compile("^[^?]*(\\\\|/(\\.|%2[eE]){1,2}(/|\\?|$))");
    // Where the built-in profiles put the key.
    private static final Pattern KEY_HEADER = Pattern.compile("(Idempotency-Key|Request-Id)$");
    // These say nothing of the caller, and OkHttp adds most of them.
    private static final Pattern PLAIN_HEADER = Pattern.compile(
            "Host|Connection|Transfer-Encoding|User-Agent|Accept(-.*)?|Content-.*",
            Pattern.CASE_INSENSITIVE);
    // Routers and mobile carriers forget a connection that is idle for much longer.
    private static final int IDLE_SECONDS = 110;
    private static final int IDLE_CONNECTIONS = 8;

    private final OkHttpClient http;
    private final ExecutorService threads =
            Executors.newCachedThreadPool(Threads.daemon("tillonce-http"));
    private final Map<Long, Transfer> byHandle = new ConcurrentHashMap<>();
    private final Map<Call, Transfer> byCall = new ConcurrentHashMap<>();
    // An interceptor has answered by itself, as one that leads to Cronet does.
    private volatile boolean bypassed;

    OkHttpLink(OkHttpClient app) {
        http = app.newBuilder()
                .retryOnConnectionFailure(false)
                .followRedirects(false)
                .followSslRedirects(false)
                .authenticator(Authenticator.NONE)
                .cache(null)
                // With one request to a connection, a dead connection stalls only one, and an
                // abort can reset it. HTTP/2 would cancel the stream and still send its bytes.
                .protocols(Collections.singletonList(Protocol.HTTP_1_1))
                .connectionPool(new ConnectionPool(IDLE_CONNECTIONS, IDLE_SECONDS, TimeUnit.SECONDS))
                .dispatcher(new Dispatcher())
                // The core keeps the time-outs. The one for connecting stays, since OkHttp tries
                // another address next time only if it has seen this one fail.
                .connectTimeout(4, TimeUnit.SECONDS)
                .callTimeout(0, TimeUnit.SECONDS)
                .readTimeout(0, TimeUnit.SECONDS)
                .writeTimeout(0, TimeUnit.SECONDS)
                .addInterceptor(this::enter)
                .addNetworkInterceptor(this::gate)
                .build();
    }

    /** True if OkHttp would send it to another path than the one that it names. */
    static boolean wouldRewrite(String path) {
        return REWRITTEN.matcher(path).find();
    }

    private Transfer transferOf(Interceptor.Chain chain) throws IOException {
        Transfer transfer = byCall.get(chain.call());
        if (transfer == null) {
            throw new IOException("tillonce does not let an interceptor copy its call");
        }
        return transfer;
    }

    /** Runs after the app's interceptors. From here the only way out is through the gate. */
    private Response enter(Interceptor.Chain chain) throws IOException {
        transferOf(chain).entered = true;
        return chain.proceed(chain.request());
    }

    /** Runs once the connection and TLS are up, just before the first byte. It opens once. */
    private Response gate(Interceptor.Chain chain) throws IOException {
        Transfer transfer = transferOf(chain);
        // After an ordinary close the kernel goes on sending what it could not send yet. This makes
        // each close a reset, which discards that, also when the app is killed.
        chain.connection().socket().setSoLinger(true, 0);
        Request original = chain.call().request();
        Request leaving = withKeyOf(original, chain.request());
        if (!transfer.passGate(addedByApp(original.headers(), leaving.headers()))) {
            throw new IOException("tillonce has not let this request leave");
        }
        Response response = chain.proceed(leaving);
        transfer.serverStatus = response.code();
        return response;
    }

    /** Any of them may say who is calling, as an interceptor's token or a cookie does. */
    private static Headers addedByApp(Headers original, Headers leaving) {
        Headers.Builder added = leaving.newBuilder();
        for (String name : leaving.names()) {
            if (PLAIN_HEADER.matcher(name).matches()
                    || leaving.values(name).equals(original.values(name))) {
                added.removeAll(name);
            }
        }
        return added.build();
    }

    /** An interceptor that gives each request a key of its own would make a resend a new charge. */
    private static Request withKeyOf(Request original, Request intercepted) {
        Request.Builder request = intercepted.newBuilder();
        for (String name : original.headers().names()) {
            if (KEY_HEADER.matcher(name).find()) {
                request.header(name, original.header(name));
            }
        }
        return request.build();
    }

    void start(Message in) {
        long handle = in.takeLong();
        boolean fresh = in.takeFlag();
        Transfer transfer = new Transfer(handle, http.newCall(request(in)));
        try {
            byHandle.put(handle, transfer);
            threads.execute(() -> run(handle, transfer, fresh));
        } catch (RuntimeException | Error thrown) {
            byHandle.remove(handle); // C finishes a call that does not start
            throw thrown;
        }
    }

    @SuppressWarnings("deprecation") // this form of create() is the one in OkHttp 3, 4 and 5
    private static Request request(Message in) {
        String method = in.takeText();
        String url = in.takeText();
        byte[] body = in.takeBytes();
        if (wouldRewrite(url)) {
            throw new IllegalArgumentException("the URL would be rewritten");
        }
        Headers.Builder headers = new Headers.Builder();
        while (in.hasMore()) {
            headers.addUnsafeNonAscii(in.takeText(), in.takeText());
        }
        return new Request.Builder()
                .url(url)
                .headers(headers.build())
                .method(method, method.equals("GET") ? null : RequestBody.create(null, body))
                .build();
    }

    private void run(long handle, Transfer transfer, boolean fresh) {
        try {
            byCall.put(transfer.call, transfer);
            if (fresh) {
                http.connectionPool().evictAll();
            }
            if (bypassed && !transfer.askLeave()) {
                throw new IOException("no leave to send");
            }
            try (Response response = transfer.call.execute()) {
                bypassed |= !transfer.entered;
                transfer.answered(response);
            }
        } catch (Throwable thrown) {
            transfer.failed(thrown);
        } finally {
            byCall.remove(transfer.call);
            byHandle.remove(handle, transfer);
        }
    }

    void abort(long handle) {
        Transfer transfer = byHandle.get(handle);
        if (transfer != null) {
            // A name lookup ignores a cancel, so this does not wait for the transfer's thread.
            transfer.failed(new IOException("aborted"));
            transfer.call.cancel();
        }
    }

    void close() {
        byHandle.values().forEach(Transfer::drop);
        threads.execute(http.connectionPool()::evictAll);
        threads.shutdown();
    }
}
