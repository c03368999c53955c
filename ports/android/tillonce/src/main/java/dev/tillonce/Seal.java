package dev.tillonce;

import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;

/** The platform's AES-GCM, laid out as by the Mbed TLS port: ciphertext, tag, nonce. */
final class Seal {
    private static final String AES_GCM = "AES/GCM/NoPadding";
    private static final int TAG_BYTES = 16;
    private static final int NONCE_BYTES = 12;

    private final SecretKey key;

    Seal(SecretKey key) {
        this.key = key;
    }

    byte[] seal(byte[] label, byte[] data) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance(AES_GCM);
        // The provider draws a random nonce. The Keystore would refuse one of ours.
        cipher.init(Cipher.ENCRYPT_MODE, key);
        byte[] nonce = cipher.getIV();
        cipher.updateAAD(label);
        byte[] sealed = Arrays.copyOf(cipher.doFinal(data), data.length + TAG_BYTES + nonce.length);
        System.arraycopy(nonce, 0, sealed, data.length + TAG_BYTES, nonce.length);
        return sealed;
    }

    byte[] open(byte[] label, byte[] sealed) throws GeneralSecurityException {
        int nonceAt = sealed.length - NONCE_BYTES;
        if (nonceAt < TAG_BYTES) {
            throw new AEADBadTagException("cut short");
        }
        Cipher cipher = Cipher.getInstance(AES_GCM);
        cipher.init(Cipher.DECRYPT_MODE, key,
                new GCMParameterSpec(TAG_BYTES * Byte.SIZE, sealed, nonceAt, NONCE_BYTES));
        cipher.updateAAD(label);
        return cipher.doFinal(sealed, 0, nonceAt);
    }
}
