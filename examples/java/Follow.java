import dev.reins.journal.RunFollower;
import dev.reins.schemas.Entry;
import dev.reins.schemas.RunKey;
import dev.reins.schemas.kafka.Cluster;

/** Prints a run's output from Kafka. Stop it and start it again, and it goes on from the position in RUN.position. */
void main(String[] args) throws IOException {
    if (args.length != 2) {
        System.err.println("Usage: Follow.java KAFKA.properties RUN");
        System.exit(2);
    }
    var client = new Properties();
    client.load(new StringReader(Files.readString(Path.of(args[0]))));
    Path position = Path.of(args[1] + ".position");
    long after = Files.exists(position) ? Long.parseLong(Files.readString(position).strip()) : 0;

    try (var cluster = new Cluster(client, "reins")) {
        var run = new RunFollower(cluster, Duration.ofMinutes(5)).follow(RunKey.of(args[1]), after, entry -> {
            if (entry.kind().equals(Entry.STDOUT)) {
                IO.print(entry.more() ? entry.text() : entry.text() + "\n");
            }
            // A crash just here repeats one entry. To rule that out, store the work and the position in one transaction.
            store(position, entry.seq());
        });
        IO.println("The run " + run.status().wireName());
    }
}

void store(Path position, long seq) {
    try {
        Path next = Files.writeString(Path.of(position + ".next"), Long.toString(seq));
        Files.move(next, position, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
        throw new UncheckedIOException(e);
    }
}
