package dev.reins.cli.server;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;

/**
 * Drops the broker's error about a batch that arrived while its producer's first was still to be retried. The producer
 * sends it again, as it does any that is not the next in sequence (Kafka's {@code TransactionManager.canRetry}).
 */
public final class RetriedAppendFilter extends Filter<ILoggingEvent> {
    @Override
    public FilterReply decide(ILoggingEvent event) {
        IThrowableProxy failure = event.getThrowableProxy();
        boolean retried = failure != null
                && event.getLoggerName().equals("kafka.server.ReplicaManager")
                && failure.getClassName().equals("org.apache.kafka.common.errors.OutOfOrderSequenceException")
                && String.valueOf(failure.getMessage())
                        .endsWith("for transactions v2 idempotent producer with no existing state.");
        return retried ? FilterReply.DENY : FilterReply.NEUTRAL;
    }
}
