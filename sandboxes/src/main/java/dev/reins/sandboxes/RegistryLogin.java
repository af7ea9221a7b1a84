package dev.reins.sandboxes;

/** What an image registry asks for. */
public record RegistryLogin(String host, String username, String password) {
    @Override
    public String toString() {
        return username + "@" + host;
    }
}
