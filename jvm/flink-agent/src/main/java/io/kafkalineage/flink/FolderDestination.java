package io.kafkalineage.flink;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;

/** Numbered files. Past the size limit the writer's own oldest files go, so that a trace cannot fill a disk. */
final class FolderDestination implements Destination {
    private record Written(Path path, long bytes) {}

    private final Path folder;
    private final long maxBytes;
    private final long maxFileBytes;
    private final int writer = ThreadLocalRandom.current().nextInt();
    private final Deque<Written> finished = new ArrayDeque<>();
    private int number;
    private long fileBytes;
    private long totalBytes;

    FolderDestination(Path folder, long maxBytes) {
        this.folder = folder;
        this.maxBytes = maxBytes;
        maxFileBytes = Math.min(64 << 20, maxBytes / 4 + 1);
    }

    @Override
    public boolean needsHeader() {
        if (fileBytes >= maxFileBytes) {
            nextFile();
        }
        return !Files.exists(path());
    }

    @Override
    public void write(Json lines, int events) throws IOException {
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        try (OutputStream file = new FileOutputStream(path().toFile(), true)) {
            file.write(lines.array(), 0, lines.length());
        } catch (IOException failure) {
            if (Files.exists(path())) {
                nextFile(); // this one may now end in half a line
            }
            throw failure;
        }
        fileBytes += lines.length();
        totalBytes += lines.length();
        while (totalBytes > maxBytes && !finished.isEmpty()) {
            Written oldest = finished.remove();
            totalBytes -= oldest.bytes();
            Files.deleteIfExists(oldest.path());
        }
    }

    @Override
    public void close() {}

    private void nextFile() {
        finished.add(new Written(path(), fileBytes));
        number++;
        fileBytes = 0;
    }

    private Path path() {
        return folder.resolve(String.format(Locale.ROOT, "%08x-%06d.jsonl", writer, number));
    }
}
