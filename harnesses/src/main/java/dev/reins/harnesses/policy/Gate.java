package dev.reins.harnesses.policy;

import dev.reins.schemas.Ruling;
import java.util.Map;

/** The hook through which an agent asks before it runs a command. */
public final class Gate {
    private Gate() {}

    /** The files that the job's desk must hold. */
    public static Map<String, String> deskFiles(CommandPolicy policy) {
        return Map.of();
    }

    /** The shell command for the agent's hook settings. */
    public static String hookCommand(String desk) {
        return desk;
    }

    /** The ruling on a question that the hook asked. */
    public static Ruling rule(CommandPolicy policy, String question, byte[] body) {
        return new Ruling(question, "", Ruling.Decision.DENY, null);
    }

    /** What the hook is told. */
    public static byte[] answer(boolean allow) {
        return new byte[0];
    }
}
