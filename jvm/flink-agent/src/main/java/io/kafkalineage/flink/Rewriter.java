package io.kafkalineage.flink;

import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.ASTORE;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Map;
import java.util.function.BiFunction;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Adds calls of {@link Hooks} to seven of Flink's classes. Numbers below are local variable slots. */
final class Rewriter implements ClassFileTransformer {
    private static final String HOOKS = "io/kafkalineage/flink/Hooks";
    private static final String OBJECT = "Ljava/lang/Object;";
    private static final String STREAMING = "org/apache/flink/streaming/";

    /** Changes the methods whose names begin with {@code method}; it is given each one's descriptor. */
    private record Change(String method, BiFunction<MethodVisitor, String, MethodVisitor> visitor) {}

    private final Map<String, Change> changes = Map.of(
            STREAMING + "runtime/tasks/OperatorChain",
            new Change("createOutputCollector", (next, type) -> filterResult(next, type, "output", 1, 2)),
            STREAMING + "api/operators/StreamOperatorFactoryUtil",
            new Change("createOperator", (next, type) -> filterResult(next, type, "operator", 3)),
            STREAMING + "runtime/io/RecordProcessorUtils",
            new Change("getRecordProcessor", (next, type) -> filterResult(next, type, "input", 0)),
            STREAMING + "api/operators/AbstractStreamOperator",
            new Change("getInternalTimerService", Rewriter::wrapTimers),
            "org/apache/flink/runtime/state/AbstractKeyedStateBackend",
            new Change("getOrCreateKeyedState", (next, type) -> wrapNewState(next)),
            "org/apache/flink/runtime/plugable/SerializationDelegate",
            new Change("write", (next, type) -> writeIdFirst(next)),
            STREAMING + "runtime/streamrecord/StreamElementSerializer",
            new Change("deserialize", (next, type) -> readIdFirst(next)));

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] code) {
        Change change = name == null ? null : changes.get(name);
        if (change == null || loader != Rewriter.class.getClassLoader()) {
            return null;
        }
        ClassReader reader = new ClassReader(code);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        reader.accept(new ClassVisitor(ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String method, String type, String generics, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, method, type, generics, thrown);
                return method.startsWith(change.method()) ? change.visitor().apply(next, type) : next;
            }
        }, 0);
        return writer.toByteArray();
    }

    /** Replaces the value on the stack with {@code Hooks.hook(value, slots...)}. */
    private static void filter(MethodVisitor code, Type result, String hook, int... slots) {
        for (int slot : slots) {
            code.visitVarInsn(ALOAD, slot);
        }
        code.visitMethodInsn(INVOKESTATIC, HOOKS, hook, "(" + OBJECT.repeat(slots.length + 1) + ")" + OBJECT, false);
        code.visitTypeInsn(CHECKCAST, result.getInternalName());
    }

    private static MethodVisitor filterResult(MethodVisitor next, String type, String hook, int... slots) {
        return new MethodVisitor(ASM9, next) {
            @Override
            public void visitInsn(int opcode) {
                if (opcode == ARETURN) {
                    filter(next, Type.getReturnType(type), hook, slots);
                }
                super.visitInsn(opcode);
            }
        };
    }

    private static MethodVisitor wrapTimers(MethodVisitor next, String type) {
        return new MethodVisitor(ASM9, filterResult(next, type, "timerService", 3)) {
            @Override
            public void visitCode() {
                super.visitCode();
                next.visitVarInsn(ALOAD, 3);
                filter(next, Type.getArgumentTypes(type)[2], "timerTarget", 0, 1);
                next.visitVarInsn(ASTORE, 3);
            }
        };
    }

    /** Wraps a state before the backend remembers it, so that every later look-up finds the wrapper. */
    private static MethodVisitor wrapNewState(MethodVisitor next) {
        return new MethodVisitor(ASM9, next) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
                super.visitMethodInsn(opcode, owner, name, type, isInterface);
                if (name.equals("createStateAndWrapWithMetricsTrackingIfEnabled")) {
                    filter(next, Type.getReturnType(type), "state", 0, 1, 2);
                }
            }
        };
    }

    private static MethodVisitor writeIdFirst(MethodVisitor next) {
        return new MethodVisitor(ASM9, next) {
            @Override
            public void visitCode() {
                super.visitCode();
                next.visitVarInsn(ALOAD, 0);
                next.visitVarInsn(ALOAD, 1);
                next.visitMethodInsn(INVOKESTATIC, HOOKS, "writeId", "(" + OBJECT + "Ljava/io/DataOutput;)V", false);
            }
        };
    }

    private static MethodVisitor readIdFirst(MethodVisitor next) {
        return new MethodVisitor(ASM9, next) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
                if (name.equals("readByte")) {
                    super.visitMethodInsn(INVOKESTATIC, HOOKS, "readTag", "(Ljava/io/DataInput;)B", false);
                } else {
                    super.visitMethodInsn(opcode, owner, name, type, isInterface);
                }
            }
        };
    }
}
