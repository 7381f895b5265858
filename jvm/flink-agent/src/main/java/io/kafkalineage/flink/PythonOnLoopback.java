package io.kafkalineage.flink;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Keeps the ports that PyFlink opens for its Python workers on loopback. Beam picks a loopback address for them, then
 * listens on every interface, with no authentication and no setting to change it. This makes it use that address.
 */
final class PythonOnLoopback implements ClassFileTransformer {
    private static final String FACTORY = "org/apache/beam/sdk/fn/server/ServerFactory$InetSocketAddressServerFactory";

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] code) {
        if (!FACTORY.equals(name)) {
            return null;
        }
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(code).accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String method, String type, String generics, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, method, type, generics, thrown);
                return method.equals("createServer") ? listenOnAddress(next) : next;
            }
        }, 0);
        return writer.toByteArray();
    }

    /** Turns {@code forPort(address.getPort())} into {@code forAddress(address)}. */
    private static MethodVisitor listenOnAddress(MethodVisitor next) {
        return new MethodVisitor(Opcodes.ASM9, next) {
            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String type, boolean isInterface) {
                if (name.equals("forPort")) {
                    String taking = type.replace("(I)", "(Ljava/net/SocketAddress;)");
                    super.visitMethodInsn(opcode, owner, "forAddress", taking, isInterface);
                } else if (!name.equals("getPort")) {
                    super.visitMethodInsn(opcode, owner, name, type, isInterface);
                }
            }
        };
    }
}
