package dev.tillonce;

import static org.junit.Assert.assertEquals;

import java.io.File;
import java.nio.file.Files;
import java.security.SecureRandom;
import org.junit.Test;

/** The library of the tillonce-native module, with libcurl on Mbed TLS. */
public class NativeTest extends Shop {
    @Test
    public void aNativeAppPaysOnceOverTls() throws Exception {
        File authority = serveTls(1);
        byte[] key = new byte[32];
        new SecureRandom().nextBytes(key);
        String keyFile = Files.write(file("key").toPath(), key).toString();
        for (int tap = 0; tap < 2; tap++) {
            assertEquals("succeeded", run(PROGRAMS + "/../../native/native_app", store.getPath(),
                    keyFile, url, authority.getPath()));
        }
        assertCharged(open(config().sealKey(key)).find("sale"));
    }
}
