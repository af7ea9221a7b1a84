package dev.reins.cli.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reins.schemas.Json;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class HarmlessTest {
    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.strings()
                .withChars("\033[]0;m2Ja$\\\"\r\n\t\007\177\u009b\u202eé")
                .ofMaxLength(30);
    }

    @Property(seed = "1", tries = 500)
    void leavesNoControlButNewlineAndTab(@ForAll("texts") String text) {
        assertThat(Harmless.text(text)).doesNotContainPattern("[\\p{Cc}\\x{202E}&&[^\\n\\t]]");
    }

    @Property(seed = "2", tries = 500)
    void keepsTheMeaningOfJson(@ForAll("texts") String text) {
        assertThat(Json.read(Harmless.text(Json.text(text)).getBytes(UTF_8), String.class))
                .isEqualTo(text);
    }

    @Test
    void aPatchOnAScreenHasNothingLeftOut() {
        var screen = new ByteArrayOutputStream();
        var terminal = new Terminal(screen, Terminal.Kind.SCREEN, screen, Terminal.Kind.SCREEN, Map.of());

        terminal.out().patch("+echo \033[;rm -r src\r\n".getBytes(UTF_8));
        terminal.flush();

        assertThat(screen.toString(UTF_8)).isEqualTo("+echo \\u001b[;rm -r src\n");
    }

    @Test
    void dropsColoursAndSpellsOutTheRest() {
        assertThat(Harmless.text("\033[31mred\033[0m\r\n\033]0;title\007")).isEqualTo("red\n\\u001b]0;title\\u0007");
    }
}
