package dev.tillonce.android;

import android.content.Context;
import androidx.work.Constraints;
import androidx.work.Data;
import androidx.work.ExistingWorkPolicy;
import androidx.work.NetworkType;
import androidx.work.OneTimeWorkRequest;
import androidx.work.WorkManager;
import androidx.work.Worker;
import androidx.work.WorkerParameters;
import dev.tillonce.TillException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Keeps the process at work on an account's open intents, and starts it again if it has died. */
public final class ResumeWorker extends Worker {
    private static final String ACCOUNT = "account";
    // WorkManager has only a few threads, which the app's other work shares.
    private static final int WAIT_MINUTES = 1;

    public ResumeWorker(Context context, WorkerParameters parameters) {
        super(context, parameters);
    }

    static void schedule(Context context, String account) {
        OneTimeWorkRequest request = new OneTimeWorkRequest.Builder(ResumeWorker.class)
                .setInputData(new Data.Builder().putString(ACCOUNT, account).build())
                .setConstraints(new Constraints.Builder()
                        .setRequiredNetworkType(NetworkType.CONNECTED)
                        .build())
                .build();
        // KEEP would drop this request if the last worker were just finishing.
        WorkManager.getInstance(context).enqueueUniqueWork(
                "tillonce/" + account, ExistingWorkPolicy.APPEND_OR_REPLACE, request);
    }

    @Override
    public Result doWork() {
        try {
            AndroidTills.get(getApplicationContext(), getInputData().getString(ACCOUNT))
                    .drain()
                    .get(WAIT_MINUTES, TimeUnit.MINUTES);
            return Result.success();
        } catch (TillException.Store failure) {
            return failure.needsSalvage() ? Result.failure() : Result.retry();
        } catch (TillException | ExecutionException | TimeoutException unfinished) {
            return Result.retry();
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
            return Result.retry();
        }
    }
}
