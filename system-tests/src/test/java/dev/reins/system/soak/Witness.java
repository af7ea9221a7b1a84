package dev.reins.system.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/** Learns from the jobs themselves, over loopback and so apart from Reins, when they start and what they print. */
final class Witness implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 500, InetAddress.getLoopbackAddress());
    private final Map<String, List<Life>> lives = new ConcurrentHashMap<>();

    /** One process's testimony. Times are in microseconds by its own clock. */
    static final class Life {
        final long began;
        volatile long lastHeard;
        volatile int lines;
        volatile boolean over;

        Life(long began) {
            this.began = began;
            lastHeard = began;
        }
    }

    Witness() throws IOException {
        Thread.startVirtualThread(() -> {
            try {
                while (true) {
                    Socket job = listener.accept();
                    Thread.startVirtualThread(() -> hear(job));
                }
            } catch (IOException _) {
                // Closed.
            }
        });
    }

    /** Bash that reports its start, and defines {@code say N}, which prints line N, and {@code rest SECONDS}. */
    String prelude(String job) {
        return """
                exec 3<>/dev/tcp/127.0.0.1/%d
                echo "${EPOCHREALTIME//[.,]} %s" >&3
                say() { echo "%s line $1 é🐎"; echo "${EPOCHREALTIME//[.,]}" >&3; }
                rest() { read -r -t "$1" -u 3 || true; }
                """.formatted(listener.getLocalPort(), job, job);
    }

    /** What {@code say} prints for 1 to this number. */
    static List<String> lines(String job, int count) {
        return IntStream.rangeClosed(1, count)
                .mapToObj(i -> "%s line %d é🐎".formatted(job, i))
                .toList();
    }

    /** One for each time that the job was started. */
    List<Life> of(String job) {
        return lives.getOrDefault(job, List.of());
    }

    List<String> stillAlive() {
        return lives.keySet().stream()
                .filter(job -> of(job).stream().anyMatch(life -> !life.over))
                .toList();
    }

    private void hear(Socket job) {
        try (var in = new BufferedReader(new InputStreamReader(job.getInputStream(), UTF_8))) {
            String greeting = in.readLine();
            if (greeting == null) {
                return;
            }
            String[] timeAndJob = greeting.split(" ", 2);
            var life = new Life(Long.parseLong(timeAndJob[0]));
            lives.computeIfAbsent(timeAndJob[1], _ -> new CopyOnWriteArrayList<>())
                    .add(life);
            int lines = 0;
            for (String time = in.readLine(); time != null; time = in.readLine()) {
                life.lastHeard = Long.parseLong(time);
                life.lines = ++lines;
            }
            life.over = true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
