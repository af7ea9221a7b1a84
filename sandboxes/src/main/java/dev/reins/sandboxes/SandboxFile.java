package dev.reins.sandboxes;

/** A file to put into a sandbox, at a relative path that stays inside its root. */
public record SandboxFile(Root root, String path, byte[] content, boolean executable) {
    public enum Root {
        WORKSPACE,
        HOME
    }
}
