package dev.reins.cli.snapshot;

import java.util.function.Consumer;

record Listener(Consumer<String> hears) implements Progress {
    @Override
    public void step(String name) {
        hears.accept(name);
    }

    @Override
    public void note(String line) {
        hears.accept(line);
    }
}
