package dev.reins.system.harnesses;

class CodexIT extends CodexFamilyContract {
    @Override
    protected String harness() {
        return "codex";
    }
}
