package dev.reins.artifacts;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpHeaders;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** An answer of S3's. A body that is not XML, such as a proxy's page, counts as an empty document. */
record S3Reply(int status, HttpHeaders headers, Document body) {
    static S3Reply of(int status, HttpHeaders headers, byte[] body) throws IOException {
        DocumentBuilder parser = parser();
        try {
            return new S3Reply(status, headers, parser.parse(new ByteArrayInputStream(body)));
        } catch (SAXException _) {
            return new S3Reply(status, headers, parser.newDocument());
        }
    }

    private static DocumentBuilder parser() {
        try {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
            factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            DocumentBuilder parser = factory.newDocumentBuilder();
            parser.setErrorHandler(new DefaultHandler());
            return parser;
        } catch (ParserConfigurationException e) {
            throw new IllegalStateException("The JDK's parser has that feature", e);
        }
    }

    /** The end of a multipart upload may fail after its 200 has been sent. */
    boolean failed() {
        return status / 100 != 2 || !all("Error").isEmpty();
    }

    List<String> all(String element) {
        NodeList found = body.getElementsByTagName(element);
        return IntStream.range(0, found.getLength())
                .mapToObj(i -> found.item(i).getTextContent())
                .toList();
    }

    String first(String element) {
        return all(element).stream().findFirst().orElse("");
    }

    /** Throws unless it has the element, as an answer from something that is not S3 would not. */
    S3Reply with(String element) throws IOException {
        if (all(element).isEmpty()) {
            throw new IOException("The answer has no %s, so it is not S3's.".formatted(element));
        }
        return this;
    }
}
