import java.io.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import javax.tools.*;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.*;
import org.junit.platform.launcher.listeners.*;

/** Runs inside the sandbox. Only a line that starts with the secret word counts as its report. */
public class BenchwrightRunner {
    public static void main(String[] testClasses) throws Exception {
        PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out), true, "UTF-8");
        StringBuilder word = new StringBuilder();
        for (int next; (next = System.in.read()) > '\n'; ) word.append((char) next);
        long tests = 0, passed = 0;
        String missing = compile(out);
        if (missing == null) {
            TestExecutionSummary summary = run(testClasses);
            for (TestExecutionSummary.Failure failure : summary.getFailures()) {
                out.println(failure.getTestIdentifier().getDisplayName() + ": " + failure.getException());
            }
            tests = summary.getTestsFoundCount() + summary.getContainersFailedCount();
            passed = summary.getTestsSucceededCount();
        }
        String report = "{\"tests\": %d, \"passed\": %d, \"missing\": \"%s\"}";
        out.println("\n" + word + String.format(report, tests, passed, missing == null ? "" : missing));
        Runtime.getRuntime().halt(0);
    }

    /** Null if it compiles. Else the library that it lacks, or nothing if the fault is its own. */
    static String compile(PrintStream out) throws IOException {
        File[] sources = new File(".").listFiles((folder, name) -> name.endsWith(".java"));
        if (sources.length == 0) return "";
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        DiagnosticCollector<JavaFileObject> faults = new DiagnosticCollector<>();
        StandardJavaFileManager files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        Files.createDirectory(Path.of("classes"));
        List<String> options = List.of("-d", "classes", "-proc:none", "-nowarn");
        if (compiler.getTask(null, files, faults, options, null, files.getJavaFileObjects(sources)).call()) {
            return null;
        }
        String missing = "";
        for (Diagnostic<? extends JavaFileObject> fault : faults.getDiagnostics()) {
            out.println(fault);
            if (!"compiler.err.doesnt.exist".equals(fault.getCode())) continue;
            String line = fault.getSource().getCharContent(true).toString().split("\r\n|\r|\n")[(int) fault.getLineNumber() - 1];
            String name = fault.getMessage(Locale.ROOT).split(" ")[1];
            if (line.startsWith("import ") && name.matches("(?!java\\.)[a-z][\\w.]*")) missing = name;
        }
        return missing;
    }

    static TestExecutionSummary run(String[] testClasses) throws Exception {
        URL[] path = {new File("classes").toURI().toURL()};
        ClassLoader loader = new URLClassLoader(path, ClassLoader.getSystemClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (String name : testClasses) request.selectors(DiscoverySelectors.selectClass(loader.loadClass(name)));
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create().execute(request.build(), listener);
        return listener.getSummary();
    }
}
