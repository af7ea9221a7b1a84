package dev.reins.system;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureIT {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.reins");

    @ParameterizedTest
    @CsvSource(textBlock = """
            schemas,   schemas
            journal,   journal schemas
            artifacts, artifacts schemas
            harnesses, harnesses schemas
            sandboxes, sandboxes
            launcher,  launcher schemas journal harnesses sandboxes artifacts
            projector, projector schemas journal harnesses
            gateway,   gateway schemas journal harnesses artifacts
            """)
    void aModuleUsesOnlyThoseThatItMay(String module, String allowed) {
        String[] packages = Stream.of(allowed.split(" "))
                .map(name -> "dev.reins." + name + "..")
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAPackage("dev.reins." + module + "..")
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(packages).or(resideOutsideOfPackage("dev.reins..")))
                .check(PRODUCT);
    }

    @Test
    void modulesFormNoCycle() {
        slices().matching("dev.reins.(*)..").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void sandboxesKnowNoKafka() {
        noClasses()
                .that()
                .resideInAPackage("dev.reins.sandboxes..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.kafka..", "kafka..")
                .check(PRODUCT);
    }

    @Test
    void harnessesDoNoInputOrOutput() {
        var streams = resideInAPackage("java.io")
                .and(not(belongToAnyOf(
                        IOException.class,
                        UncheckedIOException.class,
                        ByteArrayOutputStream.class,
                        java.io.Serializable.class)));
        var network = resideInAPackage("java.net..").and(not(belongToAnyOf(URI.class)));
        noClasses()
                .that()
                .resideInAPackage("dev.reins.harnesses..")
                .should()
                .dependOnClassesThat(resideInAnyPackage(
                                "java.nio.file..",
                                "java.nio.channels..",
                                "org.apache.kafka..",
                                "io.vertx..",
                                "org.slf4j..",
                                "dev.reins.schemas.kafka..")
                        .or(streams)
                        .or(network)
                        .or(belongToAnyOf(ProcessBuilder.class, Process.class, Runtime.class, Thread.class)))
                .check(PRODUCT);
    }
}
