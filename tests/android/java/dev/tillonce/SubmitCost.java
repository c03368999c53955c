package dev.tillonce;

import java.io.File;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import okhttp3.OkHttpClient;

/** Times durable submits from Java and from C, in turns, each into a new store that is paused. */
public final class SubmitCost {
    private static final int SUBMITS = 100;
    private static final int WARM_UP_ROUNDS = 100;
    private static final int ROUNDS = 101;

    private static double median(double[] values) {
        Arrays.sort(values);
        return values[values.length / 2];
    }

    private static double fromJava(File store, String url, OkHttpClient http) {
        double[] times = new double[SUBMITS];
        try (Till till = Till.open(store, new TillConfig(url, http).startPaused())) {
            for (int i = 0; i < SUBMITS; i++) {
                String ref = "sale-" + i;
                long start = System.nanoTime();
                till.submit(new Operation(ref, "/payments", "{\"amount\": 1250}"));
                times[i] = System.nanoTime() - start;
            }
        }
        store.delete();
        return median(times);
    }

    private static double fromC(File store, String url, String program) throws Exception {
        Process peer = new ProcessBuilder(program, store.getPath(), url, "" + SUBMITS).start();
        double[] times = Shop.output(peer).lines().mapToDouble(Double::parseDouble).toArray();
        if (peer.waitFor() != 0) {
            throw new IllegalStateException(program + " failed");
        }
        store.delete();
        return median(times);
    }

    /** Arguments: the C program, and the folders to measure in. */
    public static void main(String[] arguments) throws Exception {
        for (int i = 1; i < arguments.length; i++) {
            measure(arguments[0], Paths.get(arguments[i]));
        }
    }

    private static void measure(String program, Path parent) throws Exception {
        File folder = Files.createTempDirectory(parent, "cost").toFile();
        File store = new File(folder, "store");
        ServerSocket unused = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
        String url = "http://127.0.0.1:" + unused.getLocalPort();
        OkHttpClient http = new OkHttpClient();
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
            fromJava(store, url, http);
        }
        double[] java = new double[ROUNDS];
        double[] c = new double[ROUNDS];
        double[] ratios = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            java[round] = fromJava(store, url, http);
            c[round] = fromC(store, url, program);
            ratios[round] = java[round] / c[round];
        }
        unused.close();
        folder.delete();
        System.out.printf("%s: Java %.1f us, C %.1f us. Ratio %.2f (quartiles %.2f to %.2f)%n",
                parent, median(java) / 1e3, median(c) / 1e3, median(ratios), ratios[ROUNDS / 4],
                ratios[ROUNDS * 3 / 4]);
    }
}
