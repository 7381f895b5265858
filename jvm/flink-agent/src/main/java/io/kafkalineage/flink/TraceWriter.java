package io.kafkalineage.flink;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** A bounded queue between one run's tasks in this JVM and the destination. Tasks never wait for the destination. */
final class TraceWriter {
    /** Well below the megabyte that a Kafka broker accepts by default. */
    private static final int BATCH_BYTES = 256 << 10;
    private static final long PAUSE_NANOS = Duration.ofMillis(200).toNanos();
    private static final long WARNING_NANOS = Duration.ofMinutes(1).toNanos();
    private static final long EXIT_MILLIS = 5000;

    private static final Map<Long, TraceWriter> RUNNING = new HashMap<>();
    private static final Map<Thread, Boolean> THREADS = new ConcurrentHashMap<>();
    private static volatile boolean exiting;

    static {
        try {
            Runtime.getRuntime().addShutdownHook(detached(TraceWriter::finishAll));
        } catch (IllegalStateException alreadyExiting) {
            exiting = true;
        }
    }

    private record Batch(Json lines, int events) {}

    private final long run;
    private final Settings settings;
    private final Thread thread = detached(this::work);
    private final List<Lines> tasks = new CopyOnWriteArrayList<>();
    private final Map<String, Json> header = new ConcurrentHashMap<>();
    private final Queue<Batch> queue = new ConcurrentLinkedQueue<>();
    private final Queue<Json> spare = new ArrayBlockingQueue<>(8);
    private final AtomicLong queuedBytes = new AtomicLong();
    private final AtomicLong overflowed = new AtomicLong();
    private final AtomicLong failed = new AtomicLong();
    private volatile boolean headerChanged;
    private volatile long warningDue = System.nanoTime();
    private Destination destination;

    private TraceWriter(long run, Settings settings) {
        this.run = run;
        this.settings = settings;
    }

    /** A buffer for the calling task. The run's writer ends once the threads of all its tasks have. */
    static Lines join(long run, Settings settings) {
        synchronized (RUNNING) {
            TraceWriter writer = RUNNING.computeIfAbsent(run, ignored -> new TraceWriter(run, settings));
            Lines lines = writer.new Lines();
            writer.tasks.add(lines);
            if (THREADS.put(writer.thread, true) == null) {
                writer.thread.start();
            }
            return lines;
        }
    }

    /** Adds an unfinished line to those that describe the job, unless one of that name is there. */
    void describe(String name, Json line) {
        if (header.putIfAbsent(name, line.raw('}').raw('\n')) == null) {
            headerChanged = true;
        }
    }

    void describe(Json line) {
        describe(line.toString(), line);
    }

    private void work() {
        boolean last = false;
        long gatherDue = System.nanoTime();
        while (!last) {
            LockSupport.parkNanos(PAUSE_NANOS);
            boolean gather = exiting || System.nanoTime() - gatherDue >= 0;
            if (gather) {
                gatherDue = System.nanoTime() + PAUSE_NANOS;
                last = gatherFromTasks();
            }
            // Only what is there now, or a busy job would keep its quiet tasks' lines waiting.
            for (int count = queue.size(); count > 0; count--) {
                Batch batch = queue.remove();
                write(batch.lines(), batch.events());
                queuedBytes.addAndGet(-batch.lines().length());
                batch.lines().clear();
                spare.offer(batch.lines());
            }
            if (gather) {
                if (headerChanged) {
                    write(new Json(), 0);
                }
                reportLoss(overflowed, "overflow");
                reportLoss(failed, "error");
            }
        }
        if (destination != null) {
            destination.close();
        }
        THREADS.remove(thread);
    }

    /** Returns whether no more lines can come. */
    private boolean gatherFromTasks() {
        boolean exit = exiting;
        for (Lines lines : tasks) {
            if (!lines.owner.isAlive()) {
                tasks.remove(lines);
            }
            lines.handOver();
        }
        synchronized (RUNNING) {
            return (exit || tasks.isEmpty()) && RUNNING.remove(run, this);
        }
    }

    private void reportLoss(AtomicLong counter, String reason) {
        long count = counter.getAndSet(0);
        if (count > 0) {
            Json line = new Json().raw("{\"v\":1,\"kind\":\"lost\"").field("run").id(run)
                    .field("time").number(System.currentTimeMillis())
                    .field("count").number(count)
                    .field("reason").string(reason);
            write(line.raw('}').raw('\n'), (int) Math.min(count, Integer.MAX_VALUE));
        }
    }

    private void write(Json lines, int events) {
        try {
            if (destination == null) {
                destination = settings.kafkaServers != null
                        ? new Topic(settings, this::lose)
                        : new FolderDestination(
                                Path.of(settings.to, HexFormat.of().toHexDigits(run)), settings.maxFolderBytes);
            }
            if (destination.needsHeader() || headerChanged) {
                writeHeader();
            }
            if (!lines.isEmpty()) {
                destination.write(lines, events);
            }
        } catch (IOException | RuntimeException | LinkageError failure) {
            lose(failure, events);
        }
    }

    private void writeHeader() throws IOException {
        headerChanged = false;
        Json part = new Json();
        for (Json line : header.values()) {
            if (part.length() >= BATCH_BYTES) {
                destination.write(part, 0);
                part.clear();
            }
            part.append(line);
        }
        destination.write(part, 0);
    }

    private void lose(Throwable cause, int events) {
        failed.addAndGet(events);
        if (System.nanoTime() - warningDue >= 0) {
            warningDue = System.nanoTime() + WARNING_NANOS;
            Task.LOG.warn("Trace events for {} are being lost, and the job goes on: {}", settings.to, cause.toString());
        }
    }

    private static void finishAll() {
        exiting = true;
        THREADS.keySet().forEach(LockSupport::unpark);
        long deadline = System.currentTimeMillis() + EXIT_MILLIS;
        try {
            for (Thread writer : THREADS.keySet()) {
                writer.join(Math.max(1, deadline - System.currentTimeMillis()));
            }
        } catch (InterruptedException stopNow) {
            Thread.currentThread().interrupt();
        }
    }

    /** A thread that takes nothing from the task that made it, and so does not keep a job's classes loaded. */
    private static Thread detached(Runnable work) {
        Thread thread = new Thread(null, work, "flink-trace", 0, false);
        thread.setContextClassLoader(TraceWriter.class.getClassLoader());
        thread.setDaemon(true);
        return thread;
    }

    /** One task's lines, gathered into batches. */
    final class Lines {
        private final Thread owner = Thread.currentThread();
        private Json batch = new Json();
        private int events;

        TraceWriter writer() {
            return TraceWriter.this;
        }

        synchronized void add(Json line) {
            batch.append(line);
            events++;
            if (batch.length() >= BATCH_BYTES) {
                handOver();
                LockSupport.unpark(thread);
            }
        }

        private synchronized void handOver() {
            if (events == 0) {
                return;
            }
            if (queuedBytes.addAndGet(batch.length()) > settings.maxBufferBytes) {
                queuedBytes.addAndGet(-batch.length());
                overflowed.addAndGet(events);
                batch.clear();
            } else {
                queue.add(new Batch(batch, events));
                Json used = spare.poll();
                batch = used != null ? used : new Json();
            }
            events = 0;
        }
    }
}
