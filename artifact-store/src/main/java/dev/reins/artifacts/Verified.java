package dev.reins.artifacts;

import dev.reins.schemas.Artifact;
import dev.reins.schemas.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.util.HexFormat;

/** An artifact's bytes. It throws in place of giving the last of them, unless they have its size and its hash. */
public final class Verified extends InputStream {
    private final Artifact artifact;
    private final InputStream content;
    private final MessageDigest digest = Sha256.digest();
    private long left;
    private boolean checked;

    /** The bytes are not the artifact's. */
    public static final class Mismatch extends IOException {
        private static final long serialVersionUID = 1;

        private Mismatch(String how) {
            super(how);
        }
    }

    public Verified(Artifact artifact, InputStream content) {
        this.artifact = artifact;
        this.content = content;
        this.left = artifact.size();
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = -1;
        if (left > 0) {
            count = content.read(into, offset, (int) Math.min(length, left));
            if (count < 0) {
                throw new Mismatch("it is %d bytes short".formatted(left));
            }
            digest.update(into, offset, count);
            left -= count;
        }
        if (left == 0 && !checked) {
            if (content.read() >= 0
                    || !HexFormat.of().formatHex(digest.digest()).equals(artifact.sha256())) {
                throw new Mismatch("its SHA-256 is not " + artifact.sha256());
            }
            checked = true;
        }
        return length == 0 ? 0 : count;
    }

    @Override
    public void close() throws IOException {
        content.close();
    }
}
