import dev.reins.launcher.scripted.ScriptedModelServer;

/** The scripted model by itself, until stdin closes. Prints its port. */
void main() throws IOException {
    try (var model = ScriptedModelServer.start(0)) {
        IO.println(model.port());
        System.in.readAllBytes();
    }
}
