package dev.tillonce.android;

import android.content.Context;
import android.net.ConnectivityManager;
import android.net.Network;
import android.net.NetworkCapabilities;
import android.net.NetworkRequest;
import dev.tillonce.Salvage;
import dev.tillonce.Stores;
import dev.tillonce.Till;
import dev.tillonce.TillConfig;
import dev.tillonce.TillException;
import dev.tillonce.TillIntent;
import java.io.File;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The process's tills, one for each account. These calls wait for the disk. */
public final class AndroidTills {
    /** The app's Application implements this, so that a worker can open a till with no screen. */
    public interface Provider {
        TillConfig tillConfig(String account);
    }

    private static final Map<String, Till> tills = new HashMap<>();

    private AndroidTills() {}

    /** Opens the account's till at the first call. There is no need to close it. */
    public static synchronized Till get(Context context, String account) {
        Till till = tills.get(account);
        if (till != null && till.isOpen()) {
            return till;
        }
        Context app = context.getApplicationContext();
        till = stores(app).open(account, config(app, account));
        tills.put(account, till);
        new Keeper(app, account, till).start();
        return till;
    }

    /** The way on when {@link #get} throws an error that needs a salvage. */
    public static synchronized Salvage salvage(Context context, String account) {
        Context app = context.getApplicationContext();
        return stores(app).salvage(account, config(app, account));
    }

    /** A restored store could not prove that a sale was never sent, and its key would be gone. */
    private static Stores stores(Context app) {
        return new Stores(new File(app.getNoBackupFilesDir(), "tillonce"), new KeystoreVault());
    }

    private static TillConfig config(Context app, String account) {
        if (!(app instanceof Provider)) {
            throw new IllegalStateException(
                    app.getClass().getName() + " must implement AndroidTills.Provider");
        }
        return ((Provider) app).tillConfig(account).cacheFolder(app.getCacheDir());
    }

    /** Tells a till of new networks, and has work scheduled while it has open intents. */
    private static final class Keeper extends ConnectivityManager.NetworkCallback
            implements Till.Listener {
        private final Context app;
        private final String account;
        private final Till till;
        private final ConnectivityManager connectivity;
        private final Set<Long> open = new HashSet<>();

        Keeper(Context app, String account, Till till) {
            this.app = app;
            this.account = account;
            this.till = till;
            connectivity = app.getSystemService(ConnectivityManager.class);
        }

        void start() {
            till.watch(this);
            connectivity.registerNetworkCallback(new NetworkRequest.Builder()
                    .addCapability(NetworkCapabilities.NET_CAPABILITY_INTERNET)
                    .build(), this);
        }

        @Override
        public void onAvailable(Network network) {
            try {
                till.networkIsBack();
            } catch (TillException.Closed closing) {
                // onStop is about to end these calls.
            }
        }

        @Override
        public void onChange(TillIntent intent) {
            if (intent.state.isOver() || intent.otherEndpoint) {
                open.remove(intent.id);
                return;
            }
            if (open.isEmpty()) {
                ResumeWorker.schedule(app, account);
            }
            open.add(intent.id);
        }

        /** A store that has failed works again only after a new open, which the next get makes. */
        @Override
        public void onStop(TillException why) {
            till.close();
            connectivity.unregisterNetworkCallback(this);
        }
    }
}
