package dev.heddle.language.syntax;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** Distinct names in order. Finding one takes no search, however many fields a record has. */
public final class NameList extends AbstractList<String> implements RandomAccess {
  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> positions = new HashMap<>();

  NameList() {}

  public static List<String> of(List<String> distinct) {
    NameList list = new NameList();
    distinct.forEach(list::addNew);
    return list;
  }

  /** False if it is there already. */
  boolean addNew(String name) {
    return positions.putIfAbsent(name, names.size()) == null && names.add(name);
  }

  @Override
  public String get(int index) {
    return names.get(index);
  }

  @Override
  public int size() {
    return names.size();
  }

  @Override
  public int indexOf(@Nullable Object name) {
    return positions.getOrDefault(name, -1);
  }

  @Override
  public boolean contains(@Nullable Object name) {
    return positions.containsKey(name);
  }
}
