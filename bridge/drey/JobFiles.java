package drey;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.util.FileUtils;

/** Unpacks the job's program and packages, once on each TaskManager: every job has its own copy of this class. */
final class JobFiles {
    private static Path directory;

    private JobFiles() {}

    static synchronized Path unpack(RuntimeContext context, Path parent) throws IOException {
        if (directory != null) return directory;
        Path created = Files.createTempDirectory(parent, "drey-");
        context.registerUserCodeClassLoaderReleaseHookIfAbsent(
                created.toString(), () -> FileUtils.deleteDirectoryQuietly(created.toFile()));
        try (var files = new ZipInputStream(JobFiles.class.getResourceAsStream("/drey-files.zip"))) {
            for (ZipEntry file = files.getNextEntry(); file != null; file = files.getNextEntry()) {
                Path target = created.resolve(file.getName());
                Files.createDirectories(target.getParent());
                Files.copy(files, target);
            }
        }
        return directory = created;
    }
}
