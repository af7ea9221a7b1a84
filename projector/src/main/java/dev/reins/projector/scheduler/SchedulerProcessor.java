package dev.reins.projector.scheduler;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.reins.projector.Admission;
import dev.reins.projector.TaskIo;
import dev.reins.schemas.Assignment;
import dev.reins.schemas.Command;
import dev.reins.schemas.Heritage;
import dev.reins.schemas.Json;
import dev.reins.schemas.LauncherMessage;
import dev.reins.schemas.LauncherMessage.Profile;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Rejection;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.Text;
import dev.reins.schemas.ThreadKey;
import dev.reins.schemas.kafka.Topic;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Feeds the {@link Scheduler} from the commands and launchers topics, and is its ledger. */
public final class SchedulerProcessor implements Processor<byte[], byte[], byte[], byte[]> {
    public static final String STORE = "scheduler";

    private static final Logger LOG = LoggerFactory.getLogger(SchedulerProcessor.class);
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final String TICKET = "t/";
    private static final String LAUNCHER = "l/";
    private static final String THREAD = "h/";
    private static final String SPEND = "s/";
    private static final int MAX_ECHO_CHARS = 256;

    private final String commandsTopic;
    private final SchedulerSettings settings;
    private @Nullable Task task;

    public SchedulerProcessor(String commandsTopic, SchedulerSettings settings) {
        this.settings = settings;
        this.commandsTopic = commandsTopic;
    }

    @Override
    public void init(ProcessorContext<byte[], byte[]> context) {
        task = new Task(context);
    }

    @Override
    public void process(Record<byte[], byte[]> record) {
        requireNonNull(task).process(requireNonNullElse(record.value(), new byte[0]));
        task.io.processed();
    }

    @Override
    public void close() {
        if (task != null) {
            task.io.stopTimers();
        }
    }

    /** Made anew from the store whenever Streams starts the task, as it does after an aborted transaction. */
    private final class Task implements Ledger {
        private final ProcessorContext<byte[], byte[]> context;
        private final TaskIo io;
        private final Scheduler scheduler;
        private boolean releasedSinceTick;

        Task(ProcessorContext<byte[], byte[]> context) {
            this.context = context;
            this.io = new TaskIo(context, STORE);
            this.scheduler = new Scheduler(
                    this,
                    settings,
                    io.all(LAUNCHER, Profile.class),
                    io.all(THREAD, ThreadState.class),
                    io.all(SPEND, Spend.class),
                    io.all(TICKET, Ticket.class));
            io.every(TICK, this::tick);
        }

        private void tick() {
            if (scheduler.needsTick(io.now())) {
                io.send(Topic.LAUNCHERS, null, Json.bytes(new LauncherMessage.Tick()));
            } else if (releasedSinceTick) {
                io.hurry();
            }
            releasedSinceTick = false;
        }

        void process(byte[] value) {
            RecordMetadata source = context.recordMetadata().orElseThrow();
            if (source.topic().equals(commandsTopic)) {
                onCommand(value, source);
                return;
            }
            LauncherMessage message;
            try {
                message = requireNonNull(Json.read(value, LauncherMessage.class));
            } catch (UncheckedIOException | NullPointerException e) {
                LOG.warn("Skipping offset {} of {}, which no launcher wrote", source.offset(), source.topic());
                return;
            }
            switch (message) {
                case LauncherMessage.Heartbeat heartbeat -> scheduler.onHeartbeat(heartbeat, io.now());
                case LauncherMessage.Tick _ -> scheduler.onTick(io.now());
            }
        }

        private void onCommand(byte[] value, RecordMetadata source) {
            JsonNode document = Json.object();
            try {
                document = Command.document(value);
                scheduler.onCommand(Command.checked(document), source.offset(), io.now());
            } catch (Refusal refusal) {
                String runId = echo(document.path("request").path("runId"));
                var rejection = new Rejection(
                        source.partition(),
                        source.offset(),
                        echo(document.path("id")),
                        echo(document.path("tenant")),
                        runId != null ? runId : echo(document.path("runId")),
                        refusal.code(),
                        refusal.getMessage());
                io.send(Topic.REJECTIONS, null, Json.bytes(rejection));
            }
        }

        private static @Nullable String echo(JsonNode field) {
            return field.isTextual() ? Text.cap(field.asText(), MAX_ECHO_CHARS) : null;
        }

        @Override
        public Optional<Ticket> ticket(RunKey run) {
            return io.get(TICKET + run, Ticket.class);
        }

        @Override
        public void save(RunKey run, Ticket ticket) {
            io.put(TICKET + run, ticket);
        }

        @Override
        public Optional<ThreadState> thread(ThreadKey key) {
            return io.get(THREAD + key, ThreadState.class);
        }

        @Override
        public void saveThread(ThreadState thread) {
            io.put(THREAD + thread.key(), thread);
            ThreadState.Home home = thread.home();
            io.sendKeyed(
                    Topic.ASSIGNMENTS, Heritage.key(thread.key()), home == null ? null : Json.bytes(home.heritage()));
        }

        @Override
        public void saveSpend(Spend spend) {
            io.put(SPEND + spend.tenant(), spend);
        }

        @Override
        public void saveLauncher(String launcherId, @Nullable Profile profile) {
            io.put(LAUNCHER + launcherId, profile);
        }

        @Override
        public void assign(RunKey run, @Nullable Assignment assignment) {
            if (assignment == null) {
                // This can wait for the next tick. A run that takes the slot asks for a commit of its own.
                io.sendUnhurried(Topic.ASSIGNMENTS, run.bytes(), null);
                releasedSinceTick = true;
            } else {
                io.send(Topic.ASSIGNMENTS, run, Json.bytes(assignment));
            }
        }

        @Override
        public void announce(RunKey run, Admission admission) {
            io.send(Topic.ADMISSIONS, run, Json.bytes(admission));
        }
    }
}
