package dev.tillonce;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import org.junit.Test;

/** For a build with TILLONCE_PROVIDERS. Nothing is sent. */
public class ProvidersTest extends Shop {
    @Test
    public void aProviderCanBeChosen() {
        for (String name : new String[] {"adyen", "square", "generic"}) {
            assertTrue(Profile.names().contains(name));
            try (Till till = open(config().profile(new Profile(name)).startPaused())) {
                assertEquals(name, till.read(till.submit(sale(name)), Till.Part.PROFILE));
            }
        }
    }
}
