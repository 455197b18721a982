package dev.heddle.language.backend;

/** The bytes that moved for one kernel: to a GPU for its launches, and back from what it wrote. */
public final class TransferCounts {
  private long uploaded;
  private long downloaded;

  public void upload(long bytes) {
    uploaded += bytes;
  }

  public void download(long bytes) {
    downloaded += bytes;
  }

  public long uploaded() {
    return uploaded;
  }

  public long downloaded() {
    return downloaded;
  }
}
