package dev.reins.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.schemas.JournalIndex;
import dev.reins.schemas.Json;
import dev.reins.schemas.Run;
import dev.reins.schemas.RunStatus;
import dev.reins.schemas.StoredRun;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RunIndexTest {
    @Property(tries = 100, seed = "1")
    void pagesHoldExactlyTheMatchingRunsNewestFirst(@ForAll long seed) {
        var random = new Random(seed);
        var index = new RunIndex();
        Map<Integer, StoredRun> runs = new HashMap<>();
        for (int i = 0; i < 200; i++) {
            int number = random.nextInt(60);
            StoredRun state = random.nextInt(10) == 0
                    ? null
                    : run(number, List.of(RunStatus.values()).get(random.nextInt(4)));
            index.replace(runs.get(number), state);
            runs.compute(number, (_, _) -> state);
        }
        Set<RunStatus> statuses = Stream.of(RunStatus.values())
                .filter(_ -> random.nextInt(3) == 0)
                .collect(Collectors.toSet());
        Map<String, String> labels = random.nextBoolean() ? Map.of() : Map.of("k", "1");
        String thread = random.nextBoolean() ? null : "t1";

        List<Run> listed = new ArrayList<>();
        String cursor = null;
        do {
            RunQuery.Page page = index.select(new RunQuery("even", statuses, labels, thread, 3, cursor));
            listed.addAll(page.runs());
            cursor = page.nextCursor();
        } while (cursor != null);

        assertThat(listed)
                .isEqualTo(runs.values().stream()
                        .filter(state -> state.tenant().equals("even"))
                        .map(StoredRun::run)
                        .filter(run -> statuses.isEmpty() || statuses.contains(run.status()))
                        .filter(run -> labels.isEmpty() || run.labels().equals(labels))
                        .filter(run -> thread == null || thread.equals(run.threadId()))
                        .sorted(Comparator.comparing(Run::createdAt).reversed().thenComparing(Run::runId))
                        .toList());
    }

    private static StoredRun run(int number, RunStatus status) {
        String json = """
                {"runId": "r%d", "threadId": "t%d", "status": "%s", "harness": "exec", "labels": {"k": "%d"}, "createdAt": %d}
                """.formatted(number, number % 3, status.wireName(), number % 5, number / 7);
        return new StoredRun(
                number % 2 == 0 ? "even" : "odd", Json.read(json.getBytes(UTF_8), Run.class), "", JournalIndex.NONE);
    }
}
