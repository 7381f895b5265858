package io.kafkalineage.flink;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Changes Flink's classes as they are loaded. */
final class Rewriter implements ClassFileTransformer {
    private static final ClassLoader OURS = Rewriter.class.getClassLoader();

    private final Map<String, Change> changes = new ConcurrentHashMap<>();

    void add(List<Change> further) {
        further.forEach(change -> changes.put(change.owner(), change));
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] code) {
        Change change = name == null ? null : changes.get(name);
        boolean applies = change != null && (loader == OURS || change == Changes.KAFKA_WRITER && seesHooks(loader));
        return applies ? change.applyTo(code) : null;
    }

    private static boolean seesHooks(ClassLoader loader) {
        try {
            return Class.forName("io.kafkalineage.flink.Hooks", false, loader).getClassLoader() == OURS;
        } catch (ClassNotFoundException | LinkageError hidden) {
            return false;
        }
    }
}
