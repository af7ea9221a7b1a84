package dev.reins.projector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.projector.fold.FoldProcessor;
import dev.reins.projector.scheduler.SchedulerProcessor;
import dev.reins.projector.scheduler.SchedulerSettings;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.kafka.Topic;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.MockProcessorContext.CapturedPunctuator;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

class TaskTimersTest {
    @Test
    void aTaskThatIsStartedAgainHasOnlyItsNewTimer() {
        assertOneTimerAfterRestart(
                new SchedulerProcessor("commands", SchedulerSettings.DEFAULT), SchedulerProcessor.STORE);
        assertOneTimerAfterRestart(new FoldProcessor("journal"), FoldProcessor.STORE);
    }

    @Test
    void aClosedTasksReminderMakesWayForAnothers() {
        var closed = context("store");
        remindAndClose(closed);
        var next = context("store");
        remindAndClose(next);

        assertThat(closed.scheduledPunctuators()).singleElement().matches(CapturedPunctuator::cancelled);
        assertThat(next.scheduledPunctuators()).hasSize(1);
    }

    private static void remindAndClose(MockProcessorContext<byte[], byte[]> context) {
        var io = new TaskIo(context, "store");
        io.sendSoon(Topic.RUNS, RunKey.of("a"), new byte[0], new RecordHeaders());
        io.stopTimers();
    }

    private static void assertOneTimerAfterRestart(Processor<byte[], byte[], byte[], byte[]> processor, String store) {
        var context = context(store);
        processor.init(context);
        processor.close();
        processor.init(context);

        assertThat(context.scheduledPunctuators())
                .extracting(CapturedPunctuator::cancelled)
                .containsExactly(true, false);
    }

    private static MockProcessorContext<byte[], byte[]> context(String storeName) {
        var context = new MockProcessorContext<byte[], byte[]>();
        context.setCurrentSystemTimeMs(0);
        var store = Stores.keyValueStoreBuilder(
                        Stores.inMemoryKeyValueStore(storeName), Serdes.String(), Serdes.ByteArray())
                .withLoggingDisabled()
                .build();
        store.init(context.getStateStoreContext(), store);
        context.addStateStore(store);
        return context;
    }
}
