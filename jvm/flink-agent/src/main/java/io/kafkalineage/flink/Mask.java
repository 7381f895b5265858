package io.kafkalineage.flink;

import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The fields whose values are never written. */
final class Mask {
    static final String HIDDEN = "***";

    private final Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    private final Pattern namesAField;
    private final Pattern jsonField;

    Mask(Set<String> masked) {
        names.addAll(masked);
        String any = masked.stream().map(Pattern::quote).collect(Collectors.joining("|", "(?iu:", ")"));
        // JSON can also spell a name's letters in escapes.
        namesAField = Pattern.compile("(?<!\\w)" + any
                + "[\\\\\"']*+\\s*+[:=>]|\\\\u00(?:[46][1-9a-fA-F]|[57][0-9aA])");
        jsonField = Pattern.compile("(\"" + any
                + "\"\\s*+:\\s*+)(?:\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\w.+-]++)(?=\\s*+[,}])");
    }

    boolean isEmpty() {
        return names.isEmpty();
    }

    boolean hides(String name) {
        return !names.isEmpty() && names.contains(name);
    }

    /** Records often arrive as JSON text. Text that names a masked field in any other way is hidden whole. */
    String apply(String text) {
        if (names.isEmpty() || !namesAField.matcher(text).find()) {
            return text;
        }
        boolean onlyPlainFields = !namesAField.matcher(jsonField.matcher(text).replaceAll("")).find();
        return onlyPlainFields ? jsonField.matcher(text).replaceAll("$1\"" + HIDDEN + "\"") : HIDDEN;
    }
}
