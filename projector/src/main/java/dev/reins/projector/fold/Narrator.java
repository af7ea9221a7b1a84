package dev.reins.projector.fold;

import static java.util.Objects.requireNonNull;

import dev.reins.harnesses.events.Brackets;
import dev.reins.harnesses.events.Event;
import dev.reins.harnesses.events.EventJson;
import dev.reins.harnesses.events.Translator;
import dev.reins.projector.TaskIo;
import dev.reins.schemas.Entry;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.kafka.Topic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes one partition's runs to the events topic. It keeps nothing of a run that is over. */
final class Narrator {
    private static final String SAVED = "e/";
    private static final String PIECE = "l/";

    private final TaskIo io;
    private final EarlyEntries early;
    private final EventJson json = new EventJson();
    /** Spares each line a read of the store. A task that aborts a transaction starts again without it. */
    private final Map<String, Narration> live = new HashMap<>();

    /** @param pieces of an unfinished line; each has a key of its own, so that it is written only once */
    record Saved(String harness, Brackets brackets, int pieces) {}

    Narrator(TaskIo io) {
        this.io = io;
        early = new EarlyEntries(io);
    }

    /** @param awaitsAdmission asked only of a run that has no events under way: it may instead be over */
    void onEntry(String run, Entry entry, BooleanSupplier awaitsAdmission) {
        if (!Translator.concerns(entry)) {
            return;
        }
        Narration narration = find(run);
        if (narration != null) {
            narration.accept(entry);
        } else if (awaitsAdmission.getAsBoolean()) {
            early.keep(run, entry);
        }
    }

    /** Takes each state that is published. The first begins the run's events, and a final one ends them. */
    void onState(RunKey key, Run run) {
        Narration found = find(key.toString());
        Narration narration = found != null ? found : begin(key, run);
        if (run.status().isFinal()) {
            narration.write(narration.translator.finish(run, Event.Names.of(run)));
            forget(key.toString());
        }
    }

    void forget(String run) {
        Narration narration = find(run);
        if (narration != null) {
            narration.dropPieces();
            io.put(SAVED + run, null);
            live.remove(run);
        }
        early.take(run, _ -> {});
    }

    private Narration begin(RunKey key, Run run) {
        var narration = new Narration(key, new Saved(run.harness(), Brackets.NONE, 0));
        io.put(SAVED + key, narration.saved);
        live.put(key.toString(), narration);
        narration.write(List.of(Translator.started(run, Event.Names.of(run))));
        early.take(key.toString(), narration::accept).ifPresent(warning -> narration.write(List.of(warning)));
        return narration;
    }

    private @Nullable Narration find(String run) {
        return live.computeIfAbsent(
                run,
                _ -> io.get(SAVED + run, Saved.class)
                        .map(saved -> new Narration(RunKey.parse(run), saved))
                        .orElse(null));
    }

    private final class Narration {
        private final RunKey run;
        private final byte[] key;
        private final Translator translator;
        private Saved saved;

        Narration(RunKey run, Saved saved) {
            this.run = run;
            this.saved = saved;
            key = run.bytes();
            List<byte[]> pieces = IntStream.range(0, saved.pieces())
                    .mapToObj(n -> requireNonNull(io.getBytes(pieceKey(n))))
                    .toList();
            translator = new Translator(run.runId(), saved.harness(), saved.brackets(), pieces);
        }

        void accept(Entry entry) {
            write(translator.accept(entry));
            if (translator.readsLines()) {
                save();
            }
        }

        void write(List<Event> events) {
            for (Event event : events) {
                io.sendUnhurried(Topic.EVENTS, key, json.bytes(event));
            }
        }

        private void save() {
            List<byte[]> pieces = translator.unfinishedLine();
            if (pieces.size() > saved.pieces()) {
                io.putBytes(pieceKey(saved.pieces()), pieces.getLast());
            } else if (pieces.isEmpty()) {
                dropPieces();
            }
            var now = new Saved(saved.harness(), translator.brackets(), pieces.size());
            if (!now.equals(saved)) {
                saved = now;
                io.put(SAVED + run, now);
            }
        }

        void dropPieces() {
            for (int n = 0; n < saved.pieces(); n++) {
                io.putBytes(pieceKey(n), null);
            }
        }

        private String pieceKey(int n) {
            return PIECE + run + "/" + n;
        }
    }
}
