package dev.reins.projector.fold;

import static java.util.Objects.requireNonNull;

import dev.reins.projector.Admission;
import dev.reins.projector.TaskIo;
import dev.reins.schemas.Json;
import dev.reins.schemas.RunKey;
import java.time.Duration;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Feeds a {@link Fold} from one partition of the admissions topic, and bundles of the journal's. */
public final class FoldProcessor extends ContextualProcessor<byte[], byte[], byte[], byte[]> {
    public static final String STORE = "fold";

    private static final Logger LOG = LoggerFactory.getLogger(FoldProcessor.class);
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(1);

    private final String journalTopic;
    private @Nullable TaskIo io;
    private @Nullable Fold fold;

    public FoldProcessor(String journalTopic) {
        this.journalTopic = journalTopic;
    }

    @Override
    public void init(ProcessorContext<byte[], byte[]> context) {
        super.init(context);
        io = new TaskIo(context, STORE);
        fold = new Fold(io);
        io.every(PROGRESS_INTERVAL, fold::publishProgress);
    }

    @Override
    public void close() {
        if (io != null) {
            io.stopTimers();
        }
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        apply(record);
        requireNonNull(io).processed();
    }

    private void apply(Record<byte[], byte[]> record) {
        RecordMetadata source = context().recordMetadata().orElseThrow();
        if (source.topic().equals(journalTopic)) {
            requireNonNull(fold).onJournalRecords(record.value(), source.offset());
            return;
        }
        RunKey run;
        Admission admission;
        try {
            run = RunKey.parse(record.key());
            admission = requireNonNull(Json.read(record.value(), Admission.class));
        } catch (RuntimeException e) {
            LOG.warn("Skipping offset {} of {}, which the scheduler did not write", source.offset(), source.topic());
            return;
        }
        requireNonNull(fold).onAdmission(run, admission);
    }
}
