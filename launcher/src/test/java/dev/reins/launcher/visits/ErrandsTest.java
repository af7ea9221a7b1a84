package dev.reins.launcher.visits;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.reins.launcher.artifacts.SecretGuard;
import dev.reins.launcher.secrets.Masker;
import dev.reins.sandboxes.FencingToken;
import dev.reins.sandboxes.local.HostProvider;
import dev.reins.schemas.ErrorCode;
import dev.reins.schemas.Refusal;
import dev.reins.schemas.Visit;
import dev.reins.schemas.Visit.DirectoryEntry;
import dev.reins.schemas.Visit.DirectoryEntry.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ErrandsTest {
    private static final String SECRET = "s3cret-of-the-run";

    @TempDir
    private Path root;

    @AutoClose
    private HostProvider provider;

    private Path workspace;
    private Errands errands;

    @BeforeEach
    void visit() throws IOException {
        provider = new HostProvider(root.toRealPath());
        String place = provider.placeFor("run");
        workspace = Path.of(provider.create(place, FencingToken.FIRST).workspace());
        errands = new Errands(provider.visit(place, false).orElseThrow(), new Masker(List.of(SECRET)));
    }

    @Test
    void anyNameIsListedAndFoundButASecretIsMasked() throws IOException {
        List<String> names = List.of(" $(id) '\"\\ *", "-rf", ".hidden", "ends\nin\n");
        for (String name : names) {
            Path file = Files.writeString(workspace.resolve(name), "12345");
            assertThat(errands.look(name)).isEqualTo(new Errands.File(file.toString()));
        }
        Files.createDirectory(workspace.resolve("of-" + SECRET));

        assertThat(((Errands.Directory) errands.look("")).entries())
                .containsExactlyElementsOf(Stream.concat(
                                names.stream().map(name -> new DirectoryEntry(name, Kind.FILE, 5L)),
                                Stream.of(new DirectoryEntry("of-***", Kind.DIRECTORY, null)))
                        .toList());
    }

    @Test
    void aLongListingIsCut() throws IOException {
        for (int number = 0; number <= Visit.Listing.MAX_ENTRIES; number++) {
            Files.createFile(workspace.resolve("%04d".formatted(number)));
        }
        var listing = (Errands.Directory) errands.look("");
        assertThat(listing.truncated()).isTrue();
        assertThat(listing.entries()).hasSize(Visit.Listing.MAX_ENTRIES);
        assertThat(listing.entries().getLast().name()).isEqualTo("0999");
    }

    @Test
    void noPathOrLinkLeadsOutOfTheWorkspace() throws IOException {
        Path neighbour = Files.createDirectory(workspace.resolveSibling("workspace-2"));
        Files.createFile(neighbour.resolve("file"));
        Files.createSymbolicLink(workspace.resolve("out"), neighbour);
        Path own = Files.createFile(workspace.resolve("own"));
        Files.createSymbolicLink(workspace.resolve("in"), own);

        assertThat(errands.look("in")).isEqualTo(new Errands.File(own.toString()));
        Map.of(
                        "out",
                        ErrorCode.FORBIDDEN,
                        "out/file",
                        ErrorCode.FORBIDDEN,
                        "../workspace-2",
                        ErrorCode.INVALID_REQUEST,
                        neighbour.toString(),
                        ErrorCode.INVALID_REQUEST,
                        "absent",
                        ErrorCode.NOT_FOUND)
                .forEach((path, code) -> assertThatExceptionOfType(Refusal.class)
                        .isThrownBy(() -> errands.look(path))
                        .matches(refusal -> refusal.code() == code, code.name()));
    }

    @Test
    void aDocumentWithASecretIsNotConverted() throws IOException {
        Path document = Files.writeString(workspace.resolve("keys.csv"), "key," + SECRET);
        assertThatExceptionOfType(SecretGuard.Found.class)
                .isThrownBy(() -> errands.convert(new Errands.File(document.toString())));
    }
}
