package dev.reins.cli.doctor;

import dev.reins.cli.view.Wording;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * One question that the doctor asks.
 *
 * @param ifItFails the level of a probe that throws or does not end
 */
record Check(String name, Finding.Level ifItFails, Callable<Finding> probe) {
    private static final Duration CLEAN_UP_PATIENCE = Duration.ofSeconds(5);

    record Result(String name, Finding.Level level, String message) {}

    static Check vital(String name, Callable<Finding> probe) {
        return new Check(name, Finding.Level.PROBLEM, probe);
    }

    static Check optional(String name, Callable<Finding> probe) {
        return new Check(name, Finding.Level.WARNING, probe);
    }

    /** Runs them side by side under one deadline. The results keep their order. */
    static List<Result> runAll(List<Check> checks, Duration limit) throws InterruptedException {
        ExecutorService threads =
                Executors.newThreadPerTaskExecutor(Thread.ofPlatform().daemon().factory());
        var answers =
                threads.invokeAll(checks.stream().map(Check::probe).toList(), limit.toMillis(), TimeUnit.MILLISECONDS);
        threads.shutdown();
        threads.awaitTermination(CLEAN_UP_PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
        return IntStream.range(0, checks.size())
                .mapToObj(i -> checks.get(i).resultOf(answers.get(i), limit))
                .toList();
    }

    private Result resultOf(Future<Finding> answer, Duration limit) {
        return switch (answer.state()) {
            case SUCCESS ->
                new Result(name, answer.resultNow().level(), answer.resultNow().message());
            case FAILED -> new Result(name, ifItFails, Wording.failure(answer.exceptionNow()));
            case CANCELLED, RUNNING ->
                new Result(
                        name,
                        ifItFails,
                        "No answer came within %d s. Check this machine's load and network, then try again."
                                .formatted(limit.toSeconds()));
        };
    }
}
