package dev.tillonce;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileReader;
import java.io.IOException;

/**
 * Android gives an app no folder in memory. One that is named after the boot does as well for a
 * store's witness: no backup holds the cache, and a disk is rolled back only with a restart.
 */
final class RuntimeFolder {
    private static final String BOOT_ID = "/proc/sys/kernel/random/boot_id";

    private RuntimeFolder() {}

    /** Deletes those of earlier boots. Null leaves the witness missing, which is the safe side. */
    static String makeIn(File cache) {
        File home = new File(cache, "tillonce-witnesses");
        File current;
        try (BufferedReader id = new BufferedReader(new FileReader(BOOT_ID))) {
            current = new File(home, id.readLine());
        } catch (IOException hidden) {
            return null;
        }
        current.mkdirs();
        for (File folder : contents(home)) {
            if (!folder.equals(current)) {
                for (File witness : contents(folder)) {
                    witness.delete();
                }
                folder.delete();
            }
        }
        return current.getPath();
    }

    // The system may clear the cache at any time.
    private static File[] contents(File folder) {
        File[] files = folder.listFiles();
        return files != null ? files : new File[0];
    }
}
