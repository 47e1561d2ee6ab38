package sk.ainet.lang.ops

/** Here so that sources which carry SKaiNET's review annotation compile. */
public annotation class DarcValidated(
    val by: String,
    val on: String,
    val commit: String = "",
    val referencesChecked: Boolean = true,
)
