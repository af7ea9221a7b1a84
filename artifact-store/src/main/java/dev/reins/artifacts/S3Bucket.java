package dev.reins.artifacts;

import java.net.URI;
import java.util.function.Supplier;

/**
 * A bucket, and the keys to it, which are asked for at each call.
 *
 * @param endpoint a scheme, a host and perhaps a port
 */
public record S3Bucket(
        URI endpoint, String region, String name, Supplier<String> accessKey, Supplier<String> secretKey) {}
