package dev.reins.artifacts;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reins.schemas.Artifact;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.UrlText;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** Artifacts as the objects {@code PREFIX/TENANT/RUN/SHA256} of a bucket. */
public final class S3Store implements ArtifactStore {
    private static final int PART_BYTES = 8 << 20;

    /** S3 takes 10,000 parts. */
    public static final long MAX_BYTES = 10_000L * PART_BYTES;

    private static final int MAX_PARTS_IN_MEMORY = 6;

    private final S3Bucket bucket;
    private final S3Client client;
    private final String prefix;
    private final Semaphore memory = new Semaphore(MAX_PARTS_IN_MEMORY, true);

    /** @param prefix empty, or plain names that each end in a slash */
    public S3Store(S3Bucket bucket, String prefix) {
        this.bucket = bucket;
        this.client = new S3Client(bucket);
        this.prefix = prefix;
    }

    @Override
    public void put(RunKey run, Artifact artifact, InputStream content) throws IOException {
        String key = prefixOf(run) + artifact.sha256();
        var verified = new Verified(artifact, content);
        if (artifact.size() <= PART_BYTES) {
            send(key, Map.of(), verified, artifact.size());
            return;
        }
        Map<String, String> upload = Map.of(
                "uploadId",
                client.call("POST", key, Map.of("uploads", "")).with("UploadId").first("UploadId"));
        try {
            client.call(
                            "POST",
                            key,
                            upload,
                            sendParts(key, upload, verified, artifact.size()).getBytes(UTF_8))
                    .with("CompleteMultipartUploadResult");
        } catch (IOException | RuntimeException e) {
            try {
                client.call("DELETE", key, upload);
            } catch (IOException | RuntimeException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    /** Returns the document that completes the upload. */
    private String sendParts(String key, Map<String, String> upload, InputStream content, long size)
            throws IOException {
        var parts = new StringBuilder();
        for (long sent = 0; sent < size; sent += PART_BYTES) {
            String number = Long.toString(sent / PART_BYTES + 1);
            var query = new HashMap<>(upload);
            query.put("partNumber", number);
            String tag = send(key, query, content, Math.min(PART_BYTES, size - sent))
                    .headers()
                    .firstValue("ETag")
                    .orElse("");
            parts.append("<Part><PartNumber>%s</PartNumber><ETag>%s</ETag></Part>".formatted(number, tag));
        }
        return "<CompleteMultipartUpload xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">%s</CompleteMultipartUpload>"
                .formatted(parts);
    }

    private S3Reply send(String key, Map<String, String> query, InputStream content, long length) throws IOException {
        try {
            memory.acquire();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting to call S3");
        }
        try {
            byte[] part = new byte[(int) length];
            // One read at least, since that is what checks an empty file.
            int first = Math.max(0, content.read(part));
            content.readNBytes(part, first, part.length - first);
            return client.call("PUT", key, query, part);
        } finally {
            memory.release();
        }
    }

    @Override
    public Optional<InputStream> open(RunKey run, Artifact artifact, long offset) throws IOException {
        return client.get(prefixOf(run) + artifact.sha256(), offset);
    }

    @Override
    public void dropDrafts(RunKey run) throws IOException {
        S3Reply page;
        do {
            page = client.call("GET", "", Map.of("uploads", "", "prefix", prefixOf(run)))
                    .with("ListMultipartUploadsResult");
            List<String> keys = page.all("Key");
            List<String> uploads = page.all("UploadId");
            for (int i = 0; i < keys.size(); i++) {
                delete(run, keys.get(i), Map.of("uploadId", uploads.get(i)));
            }
        } while (hasMore(page));
    }

    @Override
    public void erase(RunKey run) throws IOException {
        dropDrafts(run);
        S3Reply page;
        do {
            page = client.call("GET", "", Map.of("list-type", "2", "prefix", prefixOf(run)))
                    .with("ListBucketResult");
            for (String key : page.all("Key")) {
                delete(run, key, Map.of());
            }
        } while (hasMore(page));
    }

    /** What a page listed is gone, so the next is asked for from the start. */
    private static boolean hasMore(S3Reply page) {
        return page.first("IsTruncated").equals("true") && !page.all("Key").isEmpty();
    }

    private void delete(RunKey run, String key, Map<String, String> query) throws IOException {
        if (!key.startsWith(prefixOf(run))) {
            throw new IOException("S3 listed %s, which is not under %s".formatted(key, prefixOf(run)));
        }
        client.call("DELETE", UrlText.escapePath(key), query);
    }

    private String prefixOf(RunKey run) {
        return prefix + run + "/";
    }

    @Override
    public String toString() {
        return "the bucket %s at %s".formatted(bucket.name(), bucket.endpoint());
    }
}
