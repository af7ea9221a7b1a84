package dev.reins.gateway;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;

/** What an operator may ask of the whole process, whichever roles it has. */
public interface Monitor {
    String METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    /** A line for each role that cannot do its work, with the reason. Empty if all can. */
    Future<String> complaints();

    /** In Prometheus's text format. */
    Future<Buffer> metrics();
}
