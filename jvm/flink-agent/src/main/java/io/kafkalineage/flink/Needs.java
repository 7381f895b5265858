package io.kafkalineage.flink;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Whether the Flink on the class path fits the agent. It reads class files, and so loads none of them too early. */
final class Needs {
    /** The classes that stand in for Flink's. A method that a later Flink adds to an interface would fail a job. */
    private static final List<String> STAND_INS = List.of("TracedOutput", "TracedTimers", "TracedListState",
            "TracedMapState", "SingleState$Value", "SingleState$Folded");

    private Needs() {}

    /** @throws IllegalArgumentException naming the first thing that is missing */
    static void require(List<Change> changes) throws IOException {
        for (Change change : changes) {
            if (!fits(change)) {
                throw new IllegalArgumentException("this Flink, if there is one, lacks " + change);
            }
        }
        for (String standIn : STAND_INS) {
            requireComplete(standIn);
        }
    }

    static boolean fits(Change change) throws IOException {
        byte[] code = classFile(change.owner());
        return code != null && change.applyTo(code) != null;
    }

    static void requireComplete(String standIn) throws IOException {
        Set<String> wanted = new HashSet<>();
        Set<String> given = new HashSet<>();
        collectMethods("io/kafkalineage/flink/" + standIn, wanted, given);
        wanted.removeAll(given);
        if (!wanted.isEmpty()) {
            throw new IllegalArgumentException("this Flink has a method that the agent lacks: " + standIn + "."
                    + wanted.iterator().next());
        }
    }

    private static void collectMethods(String name, Set<String> wanted, Set<String> given) throws IOException {
        if (name.startsWith("java/")) {
            return;
        }
        byte[] code = classFile(name);
        if (code == null) {
            throw new IllegalArgumentException("this Flink lacks " + name.replace('/', '.'));
        }
        ClassReader reader = new ClassReader(code);
        reader.accept(new ClassVisitor(Opcodes.ASM9) {
            @Override
            public MethodVisitor visitMethod(int access, String method, String type, String generics, String[] thrown) {
                ((access & Opcodes.ACC_ABSTRACT) != 0 ? wanted : given).add(method + type);
                return null;
            }
        }, ClassReader.SKIP_CODE);
        collectMethods(reader.getSuperName(), wanted, given);
        for (String implemented : reader.getInterfaces()) {
            collectMethods(implemented, wanted, given);
        }
    }

    private static byte[] classFile(String name) throws IOException {
        try (InputStream file = Needs.class.getClassLoader().getResourceAsStream(name + ".class")) {
            return file == null ? null : file.readAllBytes();
        }
    }
}
